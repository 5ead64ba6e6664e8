"""Whether, and how far, disagreement follows the raters' frameworks."""
