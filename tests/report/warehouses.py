"""Building warehouses for the report's tests, and reading a section from one."""

import shutil

import duckdb

from pollhouse.report.chapters import SECTIONS
from pollhouse.warehouse.builder import TableBuilder
from pollhouse.warehouse.published import Warehouse
from tests.factories.warehouse import write_warehouse

SECTIONS_BY_ID = {section.id: section for section in SECTIONS}


def write_records(path, records_by_table, derived_tables=()):
    """Write a warehouse with `records_by_table`, and `derived_tables` built by the production queries."""
    with TableBuilder() as builder:
        for table_name, records in records_by_table.items():
            builder.append_records(table_name, records)
        return write_warehouse(builder, path, *records_by_table, *derived_tables)


def open_modified_copy(source_path, copy_path, sql=None):
    """Copy a warehouse to `copy_path`, run `sql` on the copy, and open it."""
    shutil.copy(source_path, copy_path)
    if sql:
        with duckdb.connect(copy_path) as connection:
            connection.execute(sql)
    return Warehouse(copy_path)


def fetch_section_rows(section_id, warehouse):
    return SECTIONS_BY_ID[section_id].fetch_rows(warehouse)


def fetch_findings(section_id, warehouse):
    """Return the text of each view's finding by view key, the default view first."""
    section = SECTIONS_BY_ID[section_id]
    findings = section.build_findings(section.fetch_rows(warehouse))
    return {view_key: " ".join(paragraphs) for view_key, paragraphs in findings.items()}


def fetch_default_finding(section_id, warehouse):
    return next(iter(fetch_findings(section_id, warehouse).values()))
