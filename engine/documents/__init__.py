"""CSV files and HTML reports, for whatever works on lists of photographs. No stage imports this folder."""
