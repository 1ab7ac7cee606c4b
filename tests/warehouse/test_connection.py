from hashlib import md5

from pollhouse.warehouse.connection import compute_table_content, connect


def test_content_hash_is_independent_of_duckdb_version():
    row_texts = ["a\x1f1.5\x1f2024-11-05\x1ftrue", "\x1f\x00\x1f\x00\x1ffalse"]
    expected_hash = sum(int.from_bytes(md5(text.encode()).digest()[:8], "little") for text in row_texts)
    with connect() as connection:
        connection.execute(
            "CREATE TABLE t AS VALUES ('a', 1.5::DOUBLE, DATE '2024-11-05', true), ('', NULL, NULL, false)"
        )
        assert compute_table_content(connection, "t") == (2, str(expected_hash))
