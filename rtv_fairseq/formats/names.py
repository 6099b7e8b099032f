"""The values of `--format`. Each but text names a module here, and in title case its class."""

TEXT = "text"
FORMATS = (TEXT, "xliff", "docx", "html", "markdown", "po", "srt")
