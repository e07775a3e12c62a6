"""serve: the proxy, Presidio's API, our own API and the page."""

import argparse
import logging
import os
import sys
from dataclasses import replace

from ..errors import require_extra
from ..policy.contexts import DIRECTIVES
from ..server.options import UNINSPECTED, load_options
from . import options
from .rewrite import add_rewrite_options, build_rewriter


def register(commands: options.Commands) -> None:
    parser = commands.add_parser(
        "serve",
        help="run the web page, the LLM proxy and the REST APIs",
        epilog="example: reticent serve --upstream https://api.openai.com/v1",
    )
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1); others need RETICENT_TOKEN")
    parser.add_argument("--port", type=int, help="default: 8484")
    types = {"action": "extend", "type": lambda value: value.split(",")}
    parser.add_argument("--directive", choices=DIRECTIVES, help="how sure the policy must be to share")
    parser.add_argument("--allow", metavar="TYPE", help="share this type whatever the policy says", **types)
    parser.add_argument("--hide", metavar="TYPE", help="hide this type whatever the policy says", **types)
    options.add_detect_options(parser)
    proxy = parser.add_argument_group("the proxy")
    proxy.add_argument("--upstream", metavar="URL", help="the base URL that your client used until now")
    proxy.add_argument("--context", metavar="NAME", help="who the upstream is (default: assistant)")
    proxy.add_argument("--task", metavar="TEXT", help="keep only what this needs; 'auto' takes each turn's question")
    proxy.add_argument(
        "--allow-uninspected", metavar="KIND", help=f"let through unchecked: {', '.join(UNINSPECTED)}", **types
    )
    proxy.add_argument(
        "--trusted-tools", metavar="NAME", help="tools whose calls may be given secrets and high-risk values", **types
    )
    add_rewrite_options(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    settings = options.settings_of(args)
    allow, hide = args.allow or [], args.hide or []
    hidden = [kind for kind in settings.hide if kind.upper() not in map(str.upper, allow)]
    settings = replace(settings, allow=[*settings.allow, *allow], hide=[*hidden, *hide])
    chosen = load_options(settings.section("serve"), vars(args))
    require_extra("serve", "fastapi", "uvicorn", "aiohttp", "prometheus_client", "fastapi_offline")
    os.environ.setdefault("RETICENT_THREADS", "1")  # the cores go further serving a request each

    from ..guard import Guard
    from ..server.app import create_app, listen, serve
    from ..server.service import Service

    logging.basicConfig(format="reticent: %(message)s", level=logging.ERROR)
    logging.getLogger("reticent.server").setLevel(logging.WARNING)
    with listen(chosen) as listener:
        guard = Guard(settings)
        app = create_app(Service(guard, settings, chosen), lambda: build_rewriter(args, guard))
        host = f"[{chosen.host}]" if ":" in chosen.host else chosen.host
        base = f"http://{host}:{listener.getsockname()[1]}{'/t/TOKEN' if chosen.token else ''}"
        lines = [f"Page:      {base}/", f"API docs:  {base}/api/docs", f"Presidio:  {base}/"]
        if chosen.upstream:
            lines += [f"OpenAI:    {base}/v1", f"Anthropic: {base}", f"Upstream:  {chosen.upstream}"]
        print(*lines, "Press Ctrl-C to stop.", sep="\n", file=sys.stderr, flush=True)
        serve(app, listener)
