from tests.support.browser import browser_page, shared_browser  # noqa: F401
