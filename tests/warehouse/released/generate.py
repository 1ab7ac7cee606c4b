"""Writes a small synthetic warehouse with a released version of pollhouse.

    python -m tests.warehouse.released.generate DIRECTORY PROGRAM...

PROGRAM is that release's `pollhouse` command. The file records DIRECTORY, so choose a neutral path.
The warehouse has two feeds, a file in the inbox, added files that were then deleted, and a user's table.
"""

import lzma
import subprocess
import sys
from pathlib import Path

import duckdb

from tests.factories.project import Project, make_polls_csv, make_turnout_csv
from tests.loopback import LoopbackServer

ADDED_FILES = {
    "turnout": make_turnout_csv(60, 2018),
    "results": "cycle,office,state,candidate,party,pct\n"
    "2018,governor,NH,Democrat A,DEM,55\n2018,governor,NH,Republican B,REP,43",
    "respondents": "cycle,state,voted,intent\n" + "2018,PA,yes,definitely\n" * 5,
}


def write_released_warehouse(directory, program):
    directory.mkdir(parents=True)
    with LoopbackServer() as server:
        project = Project(directory, server)
        project.write_file("inbox/polls/added.csv", make_polls_csv({2018: 3}))
        options = [
            f"--add={kind}={project.write_file(f'{kind}.csv', content)}"
            for kind, content in ADDED_FILES.items()
        ]
        subprocess.run([*program, "refresh", *options], cwd=directory, check=True)
    with duckdb.connect(project.warehouse_path) as connection:
        connection.execute("CREATE SCHEMA analyst; CREATE TABLE analyst.notes AS SELECT 'retained' AS note")
        ((format_version,),) = connection.execute("SELECT format_version FROM meta.warehouse").fetchall()
    output_path = Path(__file__).with_name(f"synthetic-format-{format_version}.duckdb.xz")
    output_path.write_bytes(lzma.compress(project.warehouse_path.read_bytes()))


if __name__ == "__main__":
    write_released_warehouse(Path(sys.argv[1]), sys.argv[2:])
