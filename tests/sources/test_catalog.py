from pathlib import Path

from pollhouse.sources.catalog import load_built_in_sources


def test_packaged_sources_have_existing_files():
    packaged_sources = [source for source in load_built_in_sources() if source.is_packaged]
    assert {source.name for source in packaged_sources} == {"corrections", "schedule"}
    assert all(Path(source.locations[0].path).is_file() for source in packaged_sources)
