"""A page object for a report that is open in Chromium."""


class ReportPage:
    """Wraps a Playwright page, and records its console output, errors and requests."""

    def __init__(self, page):
        self.page = page
        self.console_messages = []
        self.request_urls = []
        page.set_default_timeout(30_000)
        page.on("console", lambda message: self.console_messages.append(message.text))
        page.on("pageerror", lambda error: self.console_messages.append(str(error)))
        page.on("request", lambda request: self.request_urls.append(request.url))

    def wait_until_rendered(self):
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")

    def select_option(self, section_id, menu_name, value):
        self.page.select_option(f"#{section_id} select[name={menu_name}]", value)
        self.wait_until_rendered()

    def enter_search(self, section_id, query):
        self.page.fill(f"#{section_id} input", query)
        self.wait_until_rendered()

    def open_fragment(self, fragment):
        """Set the URL fragment, which must differ from the current one, and wait for the page to update."""
        self.page.evaluate(
            """fragment => new Promise(resolve => {
                onhashchange = () => setTimeout(resolve);
                location.hash = fragment;
            })""",
            fragment,
        )
        self.wait_until_rendered()

    def get_headline(self, section_id):
        return self.page.inner_text(f"#{section_id} .finding")

    def get_chart_labels(self, section_id):
        return self.page.locator(f"#{section_id} svg text").all_text_contents()

    def get_tooltip(self):
        """Return the tooltip's values by heading, or None if it is hidden."""
        if self.page.is_hidden("#tooltip"):
            return None
        headings = self.page.locator("#tooltip dt").all_text_contents()
        values = self.page.locator("#tooltip dd").all_text_contents()
        return dict(zip(headings, values, strict=True))

    def get_bounding_boxes(self, selector):
        script = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
        return self.page.eval_on_selector_all(selector, script)

    def measure_offset_below_top_bar(self, element_id):
        bar_height = self.page.locator(".top-bar").bounding_box()["height"]
        return self.page.locator(f"#{element_id}").bounding_box()["y"] - bar_height

    def click_button(self, section_id, button_name):
        self.page.click(f"#{section_id} button[name={button_name}]")

    def download_file(self, section_id, button_name):
        with self.page.expect_download() as download:
            self.click_button(section_id, button_name)
        return download.value

    def read_clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")
