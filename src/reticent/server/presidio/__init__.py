"""The REST API of Presidio's analyzer and anonymizer."""
