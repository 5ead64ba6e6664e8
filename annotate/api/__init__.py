"""The REST API: a thin layer over the domain, with the same roles and blinding as the pages."""
