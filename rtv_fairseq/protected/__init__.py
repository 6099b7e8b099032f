"""What a translation must carry over from its source: numbers, addresses, placeholders."""
