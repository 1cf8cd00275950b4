"""The page's scripts, as a running studio serves them."""

import re
from urllib.request import ProxyHandler, build_opener


def served_scripts(url):
    """`main.js` and each part that it imports, in one."""
    fetch = build_opener(ProxyHandler({})).open
    main = fetch(f"{url}/static/main.js").read().decode()
    parts = set(re.findall(r'"\./([\w-]+\.js)"', main))
    return main + "".join(fetch(f"{url}/static/{part}").read().decode() for part in parts)
