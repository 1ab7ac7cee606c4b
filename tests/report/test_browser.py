"""The report in Chromium. The tests share one desktop page and one phone page, which are slow to render."""

import csv
import io
import re
import shutil
import struct

import pytest
from playwright.sync_api import sync_playwright

from pollhouse.report.chapters import SECTIONS
from pollhouse.warehouse.connection import quote_literal
from tests.report.browser import ReportPage
from tests.report.warehouses import SECTIONS_BY_ID

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=document.title='run'><b>{{7*7}}"
ACCENTED_NAME = 'Société "A" & Sons'
FORMULA_NAME = "=1+1"
POLLSTER_NAMES = [MARKUP, ACCENTED_NAME, "constructor", "toString", FORMULA_NAME]
PHONE_WIDTH = 320


@pytest.fixture(scope="module")
def open_report():
    """Return a function that opens a local file in Chromium."""
    chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium_path:
        pytest.skip("needs chromium on PATH")

    def open_file(path, width, **page_options):
        report = ReportPage(browser.new_page(viewport={"width": width, "height": 800}, **page_options))
        report.page.goto(path.as_uri())
        return report

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path) as browser,
    ):
        yield open_file


@pytest.fixture(scope="module")
def desktop(open_report, sample_report):
    report = open_report(sample_report, 1200, permissions=["clipboard-read", "clipboard-write"])
    report.wait_until_rendered()
    return report


@pytest.fixture(scope="module")
def phone(open_report, write_sample_report):
    """Open a report with a failed source, a provisional result, and special characters in its data."""
    rename_pollsters = "".join(
        f"UPDATE {table_name} SET pollster = (SELECT new_name FROM renames WHERE old_name = pollster) "
        "WHERE pollster IN (SELECT old_name FROM renames);"
        for table_name in ("core.polls", "core.pollsters", "marts.pollster_ratings")
    )
    new_names = ", ".join(map(quote_literal, POLLSTER_NAMES))
    text = quote_literal(MARKUP + "x" * 200)
    path = write_sample_report(f"""
        CREATE TEMP TABLE renames AS
            SELECT unnest(list(pollster)) AS old_name, unnest([{new_names}]) AS new_name
            FROM (SELECT pollster FROM core.polls GROUP BY pollster ORDER BY count(*) DESC, pollster LIMIT 5);
        {rename_pollsters}
        UPDATE core.pollsters SET other_names = 'PPP; Public Policy' WHERE pollster = 'toString';
        UPDATE core.pollsters SET other_names = 'PPP/Another' WHERE pollster <> 'toString';
        UPDATE meta.sources SET note = {text}, publisher = {text}, licence = {text}, citation = {text};
        UPDATE meta.sources SET status = 'failed', checked_at = '2030-03-01'
            WHERE source = (SELECT max(source) FROM meta.sources WHERE kind = 'polls');
        UPDATE meta.rejected_rows SET reason = {text};
        UPDATE core.races SET is_provisional = true WHERE cycle = 2024 AND state = 'PA';
    """)
    report = open_report(path, PHONE_WIDTH, has_touch=True, is_mobile=True)
    report.wait_until_rendered()
    return report


@pytest.fixture(params=["desktop", "phone"])
def report(request):
    return request.getfixturevalue(request.param)


def read_csv_rows(download):
    return list(csv.DictReader(io.StringIO(download.path().read_text("utf-8-sig"))))


def extract_shapes(svg):
    """Return an SVG's paths and texts, without the gradient ids that change on each render."""
    normalized_svg = re.sub(r"gradient_\d+", "", svg)
    return re.findall(r'<path [^>]*?(?:transform|d|fill)="[^>]*>|>[^<]+</text', normalized_svg)


def test_every_section_has_finding(report):
    assert report.page.locator(".finding").count() == len(SECTIONS)


def test_every_chart_has_marks(report):
    script = "charts => charts.map(chart => chart.querySelectorAll('.role-mark path').length)"
    mark_counts = report.page.eval_on_selector_all(".chart", script)
    assert len(mark_counts) > 20
    assert min(mark_counts) >= 2


def test_page_logs_no_messages(report):
    assert report.console_messages == []


def test_page_makes_no_requests(report):
    assert report.request_urls == [report.page.url]


def test_page_fits_viewport_width(report):
    width = report.page.viewport_size["width"]
    assert report.page.evaluate("document.documentElement.scrollWidth") <= width
    assert max(box["right"] for box in report.get_bounding_boxes("svg, nav a, select")) <= width


def test_controls_meet_minimum_touch_size(report):
    boxes = report.get_bounding_boxes("nav a, button, select, input")
    assert min(min(box["width"], box["height"]) for box in boxes) >= 44


def test_navigation_fits_one_row(report):
    assert report.page.locator("nav").bounding_box()["height"] == 44


def test_synthetic_notice_stays_visible_on_scroll(report):
    report.page.locator("footer").scroll_into_view_if_needed()
    notice = report.page.locator(".notice")
    assert "SYNTHETIC" in notice.inner_text()
    assert notice.bounding_box()["y"] == 0


def test_cycle_axis_labels_every_year(phone):
    senate_chart = phone.page.locator("#error_by_cycle .chart").nth(1)
    labels = senate_chart.locator(".role-axis-label text[opacity='1']").all_text_contents()
    years = [label[-2:] for label in labels if re.fullmatch(r"([^\d+\N{MINUS SIGN}]|20)\d\d", label)]
    assert len(years) == senate_chart.locator(".mark-rect.role-mark path").count()
    assert {"16", "20", "24"} <= set(years)


def test_tap_shows_tooltip_inside_viewport_in_every_chart(phone):
    locate_last_mark = """chart => {
        const marks = chart.querySelectorAll('.mark-rect.role-mark > *, .mark-symbol.role-mark > *');
        const mark = [...marks].at(-1);
        mark.scrollIntoView({ block: 'center' });
        const { x, y, width, height } = mark.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
    }"""
    for chart in phone.page.locator(".chart").all():
        x, y = chart.evaluate(locate_last_mark)
        phone.page.touchscreen.tap(x, y)
        box = phone.page.locator("#tooltip").bounding_box()
        assert box, chart.get_attribute("aria-label")
        assert box["x"] >= 0
        assert box["x"] + box["width"] <= PHONE_WIDTH


def test_provisional_result_is_marked_in_tooltip_tile_finding_and_note(phone):
    phone.open_fragment("#error_by_state?office=President&cycle=2024")
    phone.page.locator("#error_by_state svg text", has_text="PA").tap()
    tooltip = phone.get_tooltip()
    assert tooltip["State"] == "Pennsylvania"
    assert tooltip["Provisional result"] == "yes"
    assert f"{tooltip['Poll minus result, points']}*" in phone.get_chart_labels("error_by_state")
    assert phone.get_headline("error_by_state").endswith("Provisional results of 2024 are included.")
    assert "Provisional results (*)" in phone.page.inner_text("#error_by_state figcaption")


def test_tooltip_closes_on_tap_outside_chart(phone):
    phone.page.locator("#error_by_state svg text", has_text="OH").tap()
    assert phone.get_tooltip()["State"] == "Ohio"
    phone.page.tap("#error_by_state .details")
    assert phone.get_tooltip() is None


def test_swipe_scrolls_page_and_closes_tooltip(phone):
    tile = phone.page.locator("#error_by_state svg text", has_text="OH")
    tile.tap()
    initial_scroll_y = phone.page.evaluate("scrollY")
    tile_box = tile.bounding_box()
    session = phone.page.context.new_cdp_session(phone.page)
    for event_type, offset in (("touchStart", 0), ("touchMove", 40), ("touchMove", 80), ("touchMove", 120)):
        touch_point = {"x": tile_box["x"], "y": tile_box["y"] - offset}
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [touch_point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    phone.page.locator("#tooltip").wait_for(state="hidden", timeout=10_000)
    assert phone.page.evaluate("scrollY") > initial_scroll_y


def test_arrow_key_visits_every_value(desktop):
    desktop.page.locator("#age_and_intent .chart").focus()
    cell_count = desktop.page.locator("#age_and_intent .mark-rect.role-mark path").count()
    tooltip_texts = set()
    for _ in range(cell_count):
        desktop.page.keyboard.press("ArrowRight")
        tooltip_texts.add(desktop.page.inner_text("#tooltip"))
    assert len(tooltip_texts) == cell_count > 10


def test_escape_key_closes_tooltip(desktop):
    desktop.page.locator("#age_and_intent .chart").focus()
    desktop.page.keyboard.press("ArrowRight")
    assert desktop.get_tooltip()
    desktop.page.keyboard.press("Escape")
    assert desktop.get_tooltip() is None


def test_table_csv_and_chart_show_same_values(desktop):
    desktop.open_fragment("#error_by_state?office=Senate&cycle=2016")
    desktop.click_button("error_by_state", "table")
    table_lines = desktop.page.locator("#error_by_state tbody tr").all_inner_texts()
    download = desktop.download_file("error_by_state", "csv")
    csv_rows = read_csv_rows(download)
    chart_labels = desktop.get_chart_labels("error_by_state")

    assert download.suggested_filename == "synthetic-error-by-state-senate-2016.csv"
    assert len(table_lines) == len(csv_rows) == 51
    assert {(row["office"], row["cycle"]) for row in csv_rows} == {("Senate", "2016")}
    measured_pairs = [(line, row) for line, row in zip(table_lines, csv_rows, strict=True) if row["error"]]
    assert measured_pairs
    for table_line, csv_row in measured_pairs:
        state_name, error_text, *_ = table_line.split("\t")
        assert state_name == csv_row["name"]
        assert error_text in chart_labels
        table_error = float(error_text.replace("\N{MINUS SIGN}", "-"))
        assert table_error == pytest.approx(float(csv_row["error"]), abs=0.0501)


def test_image_contains_every_chart_of_section(desktop):
    png = desktop.download_file("error_by_cycle", "image").path().read_bytes()
    width, height = struct.unpack(">II", png[16:24])
    charts_box = desktop.page.locator("#error_by_cycle .charts").bounding_box()
    assert png.startswith(b"\x89PNG")
    assert width > 2 * charts_box["width"]
    assert height > 2 * charts_box["height"]
    assert desktop.console_messages == []


def test_sql_button_copies_query(desktop):
    desktop.click_button("error_by_state", "sql")
    assert desktop.read_clipboard() == SECTIONS_BY_ID["error_by_state"].query


def test_link_button_copies_current_view(desktop):
    desktop.open_fragment("#error_by_state?office=Senate&cycle=2018")
    desktop.click_button("error_by_state", "link")
    assert desktop.read_clipboard().endswith("report.html#error_by_state?office=Senate&cycle=2018")


def test_every_menu_changes_its_chart(desktop):
    changed_count = 0
    for section in SECTIONS:
        chart = desktop.page.locator(f"#{section.id} .chart").first
        for menu in section.menus:
            selector = f"#{section.id} select[name={menu.column}] option:not(:checked)"
            if unselected_options := desktop.page.locator(selector).all_inner_texts():
                previous_shapes = extract_shapes(chart.inner_html())
                desktop.select_option(section.id, menu.column, unselected_options[0])
                assert extract_shapes(chart.inner_html()) != previous_shapes, (section.id, menu.column)
                changed_count += 1
    assert changed_count > 12
    assert desktop.console_messages == []


def test_menu_lists_only_values_left_by_previous_menu(desktop):
    desktop.select_option("error_by_state", "office", "President")
    years = desktop.page.locator("#error_by_state select[name=cycle] option").all_inner_texts()
    assert {int(year) % 4 for year in years} == {0}


def test_cycle_menu_lists_newest_first(desktop):
    years = desktop.page.locator("#scorecard select[name=cycle] option").all_inner_texts()
    assert len(years) > 8
    assert years == sorted(years, reverse=True)


def test_reload_restores_menus_and_scroll_target(desktop):
    desktop.select_option("correlations", "state", "Ohio")
    desktop.select_option("error_by_state", "office", "President")
    desktop.select_option("error_by_state", "cycle", "2016")
    desktop.page.click("nav a[href='#turnout']")
    desktop.page.wait_for_url(re.compile(r"#turnout\?"))
    desktop.page.reload()
    desktop.wait_until_rendered()
    assert "presidential polls of 2016" in desktop.get_headline("error_by_state")
    assert "errors in Ohio" in desktop.get_headline("correlations")
    assert 0 <= desktop.measure_offset_below_top_bar("turnout") <= 20


def test_link_to_missing_view_shows_warning(desktop):
    desktop.open_fragment("#error_by_state?office=Senate&cycle=1900")
    assert "asks for 1900" in desktop.page.inner_text("#error_by_state output")
    assert 0 <= desktop.measure_offset_below_top_bar("error_by_state") <= 20


def test_failed_source_warning_links_to_sources(phone):
    assert "1 source failed" in phone.page.inner_text("header .warning")
    phone.page.tap("header .warning a")
    phone.page.wait_for_url(re.compile("#sources"))
    assert "; 1 failed" in phone.get_headline("sources")


def test_sources_table_lists_failed_source_first_with_cost(phone):
    first_row = phone.page.locator("#sources tbody tr").first
    assert "failed" in first_row.inner_text()
    assert "Its polls are retained as of 1 March 2030" in first_row.inner_text()
    assert first_row.bounding_box()["width"] <= PHONE_WIDTH


@pytest.mark.parametrize(
    ("query", "expected_name"), [("SOCIETE", ACCENTED_NAME), ("ppp", "toString"), ("policy pub", "toString")]
)
def test_search_finds_pollster_by_any_name(phone, query, expected_name):
    phone.enter_search("pollster", query)
    assert expected_name in phone.get_headline("pollster")


def test_search_without_match_clears_chart(phone):
    phone.enter_search("pollster", "(.*")
    assert phone.get_headline("pollster") == "Nothing here matches “(.*”."
    assert phone.page.locator("#pollster svg").count() == 0


def test_search_matches_prefixes_across_menus(phone):
    phone.enter_search("race", "2016 wisc senate")
    assert phone.get_headline("race").startswith("In the 2016 Senate race (Wisconsin)")
    assert phone.console_messages == []


def test_chart_labels_allow_object_property_names(phone):
    assert {"constructor", "toString"} <= set(phone.get_chart_labels("pollster_ratings"))


def test_markup_in_data_renders_as_text(phone):
    phone.enter_search("pollster", "onerror")
    for selector in ("#pollster .finding", "#sources table", "#set_aside .details", "#credits table"):
        assert MARKUP in phone.page.inner_text(selector)
    assert phone.page.locator("img").count() == 0
    assert phone.page.title() != "run"


def test_csv_preserves_text_and_escapes_formulas(phone):
    rows = read_csv_rows(phone.download_file("pollster_ratings", "csv"))
    expected_names = set(POLLSTER_NAMES) - {FORMULA_NAME} | {f"'{FORMULA_NAME}"}
    assert expected_names <= {row["pollster"] for row in rows}


def test_charts_resize_with_viewport(desktop):
    desktop.page.set_viewport_size({"width": 700, "height": 800})
    desktop.page.locator("#age_and_intent svg[width='668']").wait_for()
    desktop.wait_until_rendered()
    assert desktop.page.evaluate("document.documentElement.scrollWidth") == 700


def test_content_security_policy_blocks_added_scripts(open_report, sample_report, tmp_path):
    (tmp_path / "other.js").write_text("document.title = 'run'")
    scripts = "<script src=other.js></script><script>document.title = 'run'</script>"
    path = tmp_path / "report.html"
    path.write_text(sample_report.read_text("utf-8").replace("</main>", f"{scripts}</main>"), "utf-8")
    report = open_report(path, 800)
    assert report.page.title() != "run"
    assert sum("Content Security Policy" in message for message in report.console_messages) == 2
    report.page.close()
