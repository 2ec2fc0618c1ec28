"""Records: values found in a document, grouped into instances."""
