"""A page of the site as one file that works from disk, where a browser loads no module and no data."""

import base64
import gzip
import json
import posixpath
import re
from collections.abc import Mapping

from graybox.web._policy import CHARSET, WORKER, hash_source, policy_of, tags_for
from graybox.web._sources import page_sources

_ICON = re.compile(r'(?<=<link rel="icon" href=")[^"]+')
_STYLE = re.compile(r'\s*<link rel="stylesheet" href="([^"]+)">')
_SCRIPT = re.compile(r'\s*<script type="module" src="([^"]+)"></script>')
_LINK_TO_THE_COPY = re.compile(r'\s*<p class="copy">.*?</p>', re.DOTALL)
_IMPORT = re.compile(r'^((?:import|export) (?:[^;"]*? from )?")(\.[^"]+)(?=";)', re.MULTILINE)


def single_file(page: str, runtime: Mapping[str, bytes]) -> bytes:
    """`runtime` holds the files that the page reads through `lib/files.js`."""
    texts = {name: read().decode() for name, read in page_sources().items()}
    html = texts[page]
    entries = _SCRIPT.findall(html)
    modules = _modules(entries, texts)
    imports = {f"site/{path}": _data_url("text/javascript", code) for path, code in modules.items()}
    import_map = json.dumps({"imports": imports}, indent=0)
    start = "".join(f'import "site/{path}";' for path in entries)
    style = "\n".join(texts[path] for path in _STYLE.findall(html))
    policy = policy_of(page) | {"style-src": hash_source(style), "img-src": "data:", "worker-src": "data:"}
    # A worker from a data URL has its page's policy.
    policy["script-src"] = f"{hash_source(import_map)} {hash_source(start)} data: {WORKER['script-src']}"
    policy["connect-src"] += f" data: {WORKER['connect-src']}"
    licences = {name: text.encode() for name, text in texts.items() if name.startswith("runtime/")}
    inlined = [
        f"<style>{style}</style>",
        f'<meta name="graybox-worker" content="{_data_url("text/javascript", texts["python/worker.js"])}">',
        *(_packed(path, content) for path, content in {**runtime, **licences}.items()),
        f'<script type="importmap">{import_map}</script>',
        f'<script type="module">{start}</script>',
        "</head>",
    ]
    for pattern in (_STYLE, _SCRIPT, _LINK_TO_THE_COPY):
        html = pattern.sub("", html)
    html = _ICON.sub(lambda icon: _data_url("image/svg+xml", texts[icon[0]]), html)
    return html.replace(CHARSET, tags_for(policy), 1).replace("</head>", "\n".join(inlined), 1).encode()


def _modules(entries: list[str], texts: Mapping[str, str]) -> dict[str, str]:
    """Each module that `entries` need. A data URL has no folder, so imports get names from the import map."""
    modules: dict[str, str] = {}

    def add(path: str) -> str:
        def renamed(found: re.Match[str]) -> str:
            return found[1] + add(posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2])))

        if path not in modules:
            modules[path] = ""  # A cycle ends here.
            modules[path] = _IMPORT.sub(renamed, texts[path])
        return f"site/{path}"

    for entry in entries:
        add(entry)
    return modules


def _packed(path: str, content: bytes) -> str:
    packed = base64.b64encode(gzip.compress(content, 0 if path.endswith(".zip") else 3, mtime=0)).decode()
    return f'<script type="application/gzip" data-file="{path}">{packed}</script>'


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{base64.b64encode(text.encode()).decode()}"
