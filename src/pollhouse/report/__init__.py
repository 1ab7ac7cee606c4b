"""The report: one HTML file that works offline.

To add a section, write its query in queries/, declare a `Section` in a module of chapters/, list it in that
module's `Chapter`, and add a case with a known answer to tests/report/test_findings.py.
"""

from pollhouse.report.added_rows import describe_added_rows
from pollhouse.report.writer import write_report

__all__ = ["describe_added_rows", "write_report"]
