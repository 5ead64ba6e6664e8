"""The demo study, whose raters and model annotators are simulated."""
