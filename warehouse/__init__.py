"""The warehouse file: running SQL, assembling, publishing, opening and migrating it."""
