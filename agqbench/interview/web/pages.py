"""The pages of an interview. Each works as a plain form, and a post ends in a redirect."""

import json
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeSerializer
from jinja2 import StrictUndefined

from agqbench import __version__
from agqbench.interview.checking import check_report
from agqbench.interview.core import NOT_MEASURED, SETTLED, AlreadyAnswered, Interview
from agqbench.interview.opening import column_readings
from agqbench.interview.rules import summarize
from agqbench.interview.screen import percent
from agqbench.interview.views import said
from agqbench.interview.web.controls import controls_for, read_form
from agqbench.interview.web.wording import Wording, in_plain_words
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Query
from agqbench.questions.typed_rule import example_rule
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import counted

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_UNCLEAR, _CONFLICT, _FAILED = 422, 409, 500
_CATEGORIES_NAMED = 30
"""An expert can write a rule only about those that they can see."""


def make_app(interview: Interview, secret: str) -> Flask:
    app, pages = Flask(__name__), _Pages(interview, secret)
    app.jinja_options = {
        "autoescape": True,
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.globals |= {"interview": interview, "Purpose": Purpose, "version": __version__}
    app.jinja_env.filters |= {
        "said": said,
        "percent": percent,
        "counted": counted,
        "thousands": "{:,}".format,
        "json": json.dumps,
        "one_line": pages.one_line,
    }
    routes: list[tuple[str, str, Callable[..., ResponseReturnValue]]] = [
        ("GET", "/", pages.question),
        ("POST", "/", pages.answer),
        ("GET", "/answers", pages.answers),
        ("GET", "/answers/<int:step_id>", pages.earlier),
        ("POST", "/answers/<int:step_id>", pages.correct),
        ("POST", "/answers/<int:step_id>/remove", pages.remove),
        ("GET", "/rule", pages.rule),
        ("POST", "/rule", pages.volunteer),
        ("GET", "/learned", pages.learned),
    ]
    for method, path, view in routes:
        app.add_url_rule(path, view_func=view, methods=[method])
    app.register_error_handler(AgqbenchError, lambda error: _trouble(error, _CONFLICT))
    app.register_error_handler(OSError, lambda error: _trouble(error, _FAILED))
    app.after_request(_with_headers)
    return app


class _Pages:
    def __init__(self, interview: Interview, secret: str) -> None:
        self._interview, self._signer = interview, URLSafeSerializer(secret)
        self._last_saved: Step | None = None

    def question(self) -> ResponseReturnValue:
        interview = self._interview
        saved = self._answered(request.args.get("saved", type=int))
        is_latest = saved is not None and saved == self._last_saved
        news: dict[str, Any] = {
            "saved": saved,
            "move": interview.move if is_latest else None,
            "settled": SETTLED if is_latest and interview.has_settled else None,
        }
        if not (step := interview.question()):
            return self._learned(ending=interview.ending, **news)
        page = Response(self._ask(step, **news))
        page.call_on_close(interview.catch_up)
        return page

    def answer(self) -> ResponseReturnValue:
        """The form brings its own question, which need not be the latest one."""
        step = self._unsealed()
        try:
            answer = read_form(request.form, step.query, self._interview.classes)
        except AgqbenchError as unclear:
            return self._ask(step, error=unclear), _UNCLEAR
        try:
            return self._go_on(self._interview.answer(step, answer))
        except AlreadyAnswered as known:
            return self._answered_twice(known)

    def answers(self) -> ResponseReturnValue:
        return render_template("answers.html.jinja", removed="removed" in request.args)

    def earlier(self, step_id: int) -> ResponseReturnValue:
        return self._ask(self._require_answered(step_id), is_earlier=True)

    def correct(self, step_id: int) -> ResponseReturnValue:
        step = self._require_answered(step_id)
        if self._unsealed().query.conditions != step.query.conditions:
            raise AgqbenchError("the table has changed since this question was shown.")
        try:
            answer = read_form(request.form, step.query, self._interview.classes)
        except AgqbenchError as unclear:
            return self._ask(step, is_earlier=True, error=unclear), _UNCLEAR
        return self._go_on(self._interview.correct(step_id, answer))

    def remove(self, step_id: int) -> ResponseReturnValue:
        if self._answered(step_id):
            self._interview.drop(step_id)
        return redirect(url_for("answers", removed=step_id), 303)

    def rule(self, error: AgqbenchError | None = None) -> str:
        problem = self._interview.learner.problem
        conditions, _, share = example_rule(problem).rpartition(": ")
        table = problem.table
        readings = column_readings(table, _CATEGORIES_NAMED)
        return render_template(
            "rule.html.jinja",
            error=error,
            example={"conditions": conditions, "share": share},
            columns={a.name: readings[a.name] for a in table.attributes if not a.is_avoided},
        )

    def volunteer(self) -> ResponseReturnValue:
        parts = (request.form.get(name, "").strip() for name in ("conditions", "share"))
        try:
            step = self._interview.volunteer(": ".join(filter(None, parts)))
        except AlreadyAnswered as known:
            return self._answered_twice(known)
        except AgqbenchError as flaw:
            return self.rule(flaw), _UNCLEAR
        return self._go_on(step, is_rule=True)

    def learned(self) -> ResponseReturnValue:
        return self._learned()

    def one_line(self, step: Step) -> str:
        if step.query.is_case:
            return self._interview.summary(step)
        return str(in_plain_words(self._interview.worded(step.query)))

    def _learned(self, **news: object) -> str:
        learner = self._interview.learner
        return render_template(
            "learned.html.jinja",
            summary=summarize(learner),
            checks=check_report(learner) or [NOT_MEASURED],
            **news,
        )

    def _ask(self, step: Step, *, is_earlier: bool = False, **news: object) -> str:
        interview = self._interview
        card, number = interview.card(step), interview.number(step)
        return render_template(
            "question.html.jinja",
            step=step,
            number=number,
            previous=interview.answered[number - 2] if number > 1 else None,
            card=card,
            wording=Wording("", [], card.sentence)
            if card.is_record
            else in_plain_words(card.query),
            controls=controls_for(step.query, interview.classes),
            is_earlier=is_earlier,
            sealed=self._sealed(step),
            **news,
        )

    def _go_on(self, saved: Step, is_rule: bool = False) -> ResponseReturnValue:
        self._last_saved = saved
        return redirect(url_for("question", saved=saved.id, rule=is_rule or None), 303)

    def _answered_twice(self, known: AlreadyAnswered) -> ResponseReturnValue:
        """The same answer is a double click. Another one is for the expert to settle."""
        if known.agrees:
            return redirect(url_for("question", saved=known.step.id), 303)
        error = f"{known} To replace that, give your answer once more."
        return self._ask(known.step, is_earlier=True, error=error), _CONFLICT

    def _answered(self, step_id: int | None) -> Step | None:
        return next((step for step in self._interview.answered if step.id == step_id), None)

    def _require_answered(self, step_id: int) -> Step:
        if step := self._answered(step_id):
            return step
        raise AgqbenchError("that answer has been removed, or no longer applies to the table.")

    def _sealed(self, step: Step) -> str:
        query = step.query
        asked = [query.kind, query.conditions, query.about, query.row]
        return self._signer.dumps([step.id, asked, step.expert, step.purpose, step.weight])

    def _unsealed(self) -> Step:
        try:
            step_id, asked, expert, purpose, weight = self._signer.loads(
                request.form.get("question", "")
            )
        except BadData:
            raise AgqbenchError("the form does not say which question it answers.") from None
        return Step(step_id, Query(*asked), None, expert, Purpose(purpose), weight, is_out=True)


def _trouble(error: Exception, status: int) -> ResponseReturnValue:
    return render_template("trouble.html.jinja", error=error), status


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    # A page needs nothing more from a server that is busy learning.
    is_static = request.endpoint == "static"
    response.headers["Cache-Control"] = "private, max-age=86400" if is_static else "no-store"
    return response
