"""Serving the page to this machine, and to nobody without its address."""

import contextlib
import logging
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

import flask
from waitress.server import create_server
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.wrappers import Response

from gnnlab.authoring.course import Course
from gnnlab.errors import GnnlabError
from gnnlab.grading.database import Busy, sole_use
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.standings import Standings
from gnnlab.pages import rendering
from gnnlab.review import marking, students
from gnnlab.review.markdown import as_html
from gnnlab.workflows.publish import publish

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' "
    "'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def serve(folder: Path, course: Path, port: int, ready: Callable[[str], None]) -> None:
    # In the path and not in a cookie, which a browser would send to every port of this machine.
    token = secrets.token_urlsafe(24)
    refusal = Response("Use the address that `gnnlab review` printed.", 403)
    site = DispatcherMiddleware(refusal, {f"/{token}": application(folder, course)})
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with Gradebook(folder) as gradebook:  # held open, so that each request finds it warm
        Standings(gradebook, Course(course))
        server = create_server(site, host="127.0.0.1", port=port)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            ready(f"http://127.0.0.1:{server.effective_port}/{token}/")  # type: ignore[union-attr]
            server.run()
        with contextlib.suppress(Busy), sole_use(folder):  # a grader at work publishes too
            publish(gradebook, Standings(gradebook, Course(course)))


def application(folder: Path, course: Path) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1 << 20)
    app.jinja_env.filters |= rendering.FILTERS | {"markdown": as_html}
    app.register_blueprint(marking.pages)
    app.register_blueprint(students.pages)
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)
    as_html("$x$")

    @app.before_request
    def open_gradebook() -> None:
        request = flask.request
        if request.routing_exception:
            raise request.routing_exception
        foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if request.method == "POST" and (foreign or request.origin not in _own_origins()):
            flask.abort(403)
        if request.endpoint != "static":
            flask.g.marker = request.cookies.get("marker") or f"marker {secrets.token_hex(2)}"
            flask.g.gradebook = Gradebook(folder)
            flask.g.standings = Standings(flask.g.gradebook, Course(course))

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        if "marker" in flask.g:
            response.set_cookie("marker", flask.g.marker, samesite="Strict", httponly=True)
        return response

    @app.teardown_request
    def close_gradebook(_: object) -> None:
        if "gradebook" in flask.g:
            flask.g.gradebook.close()

    @app.errorhandler(GnnlabError)
    def explain(error: GnnlabError) -> tuple[str, int]:
        return flask.render_template("error.html", error=error), 400

    return app


def _own_origins() -> tuple[str | None, ...]:
    """Browsers name the origin of every POST; a script that knows the address need not."""
    return None, flask.request.host_url.rstrip("/")
