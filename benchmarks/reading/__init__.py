"""Parts of the reader benchmark. Each side has its own module, and imports only its own library."""
