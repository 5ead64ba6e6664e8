"""The pages. A view authorises, validates, calls the domain and renders."""
