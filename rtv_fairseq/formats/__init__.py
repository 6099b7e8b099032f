"""One reader and writer for each format of document, all over one kind of tagged segment."""
