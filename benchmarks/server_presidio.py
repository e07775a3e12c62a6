"""Presidio's analyzer behind a server like ours: one uvicorn process, with a thread for each core.

It runs in an environment that has presidio-analyzer, en_core_web_lg, FastAPI and uvicorn[standard].
"""

import asyncio
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from fastapi import FastAPI
from presidio_baseline import build_analyzer
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

analyzer, pool = build_analyzer(), ThreadPoolExecutor(os.cpu_count())


async def analyze(request: Request) -> JSONResponse:
    body = await request.json()
    found = await asyncio.wrap_future(pool.submit(analyzer.analyze, body["text"], body["language"]))
    return JSONResponse(
        [{"entity_type": r.entity_type, "start": r.start, "end": r.end, "score": r.score} for r in found]
    )


listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"Presidio: http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
app = FastAPI(routes=[Route("/analyze", analyze, methods=["POST"])])
uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="error", timeout_keep_alive=75)).run([listener])
