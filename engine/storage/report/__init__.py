"""The report on a fit: its content once, and that content as a web page or as PDF pages."""
