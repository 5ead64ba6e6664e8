"""What Dissensus does, one module for each subject. Every write happens here."""
