"""Looking inside WADs: listings, comparisons by meaning, and HTML pages."""
