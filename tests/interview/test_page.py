"""The page as plain HTML forms, without a browser."""

import re
import socket
from html import unescape
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from werkzeug.test import Client

from agqbench import ActiveLearner, Condition, Kind, Query
from agqbench.interview.core import Agenda, Interview
from agqbench.interview.opening import open_interview
from agqbench.interview.screen import Screen
from agqbench.interview.web.pages import make_app
from agqbench.interview.web.server import address, guarded, listen, secret_for
from agqbench.interview.web.wording import in_plain_words
from agqbench.loop.journal import Journal
from tests.clinic import ask, lines_of, patients, questions


class Tab:
    """A server that has just started, and a window onto it."""

    def __init__(self, path, strategy=None, agenda=None, options=None, **reading):
        journal, reading = Journal(path), {"target": "outcome"} | reading
        setup = journal.setup.updated(strategy, options or {}, None, reading)
        self.learner, raw = open_interview(Screen(), Path("patients.csv"), journal, setup, reading)
        secret = secret_for(path)
        app = make_app(Interview(self.learner, raw, agenda or Agenda()), secret)
        self.client, self.root = Client(guarded(app, secret, is_local=True)), f"/{secret}/"
        self.open()

    def open(self, path="", **request):
        response = self.client.open(self.root + path, follow_redirects=True, **request)
        with response:
            self.status, self.html = response.status_code, response.text
        return self

    def post(self, path="", question=None, **fields):
        return self.open(path, method="POST", data={"question": question or self.question} | fields)

    @property
    def question(self):
        return next(iter(re.findall('name="question" value="(.*?)"', self.html)), "")

    @property
    def choices(self):
        found = re.findall('name="choice" value="(.*?)">(.*?)<', self.html)
        return {unescape(label): unescape(value) for value, label in found}

    @property
    def title(self):
        return unescape(re.search("<title>(.*?)</title>", self.html, re.DOTALL)[1])

    @property
    def text(self):
        return " ".join(unescape(re.sub("<.*?>", "", self.html)).split())


def said(journal):
    return [step.answer and step.answer.value for step in ActiveLearner.load(journal).steps]


def test_the_page_and_the_terminal_ask_the_same_and_can_take_turns(journal):
    unbroken = questions(ask("--journal", "other", typed=["80%", "skip", "10%", "30%"]))
    tab = Tab(journal)
    titles = [tab.title, tab.post(answer="about 80%").title, tab.post(unknown="yes").title]
    assert titles == unbroken[:3]
    assert questions(ask(typed=["10%"])) == unbroken[2:4]
    assert Tab(journal).post(answer="30%").title == unbroken[4]
    assert ActiveLearner.load(journal).history == ActiveLearner.load("other").history


@pytest.mark.parametrize(
    ("strategy", "button", "stored"),
    [
        ("region", "25%", {"ill": 0.25}),
        ("pool", "well", "well"),
        ("agq", "All", {"ill": 1.0, "well": 0.0}),
        ("al-gqa-bayes", "No", False),
    ],
)
def test_every_kind_is_answered_in_one_click(journal, strategy, button, stored):
    tab = Tab(journal, strategy, Agenda(expert="ann"))
    assert "Saved" in tab.post(choice=tab.choices[button]).text
    assert [(a["answer"], a["expert"]) for a in lines_of(journal, "answer")] == [(stored, "ann")]


@pytest.mark.parametrize("strategy", ["region", "agq"])
def test_many_classes_have_a_box_each(journal, strategy):
    tab = Tab(journal, strategy, target="grade", classes=["a", 'b"', "c"], ignore=["outcome"])
    a, b, c = map(unescape, re.findall('type="number" name="(.*?)"', tab.html))
    assert "130%" in tab.post(boxes="yes", **{a: "60", b: "70"}).text
    tab.post(boxes="yes", **{a: "30", b: "70", c: ""})
    assert [(each["a"], each['b"']) for each in said(journal)] == [(0.3, 0.7)]


def test_a_button_means_its_class_whatever_it_is_called(journal):
    tab = Tab(journal, "random", target="x", classes=["skip", "1", "I don't know"])
    for name in tab.choices:
        tab.post(choice=tab.choices[name])
    assert sorted(said(journal)) == ["1", "I don't know", "skip"]


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": "80"},
        {"answer": "quit"},
        {},
        {"choice": "7"},
        {"boxes": "", 'share:"ill"': "nan"},
    ],
)
def test_an_unclear_answer_keeps_its_question_on_the_screen(journal, fields):
    tab = Tab(journal)
    title = tab.title
    assert (tab.post(**fields).status, tab.title, said(journal)) == (422, title, [])
    assert "Not saved" in tab.text


def test_an_answer_sent_twice_counts_once_and_another_is_never_replaced_unasked(journal):
    tab = Tab(journal)
    first = tab.question
    second = tab.post(answer="80%").title
    assert (tab.post(question=first, answer="80%").title, tab.status) == (second, 200)
    assert "already has the answer 80% ill" in tab.post(question=first, answer="20%").text
    assert said(journal) == [{"ill": 0.8}]
    tab.post("answers/1", answer="20%")
    assert said(journal) == [{"ill": 0.2}]


def test_an_answer_goes_to_the_question_on_the_screen_after_a_restart_and_a_correction(journal):
    before = Tab(journal).post(answer="95%")
    ask(typed=["change", "1", "0%"])
    after = Tab(journal)
    assert (after.root, after.title != before.title) == (before.root, True)
    after.post(question=before.question, answer="40%")
    line = lines_of(journal, "answer")[1]
    assert (line["answer"], line["number"]) == ({"ill": 0.4}, 2)
    assert ActiveLearner.load(journal).step(2).query == before.learner.ask()


def test_a_case_whose_row_has_moved_is_not_given_to_another_row(journal):
    before = Tab(journal, "random")
    patients(known=2)[::-1].to_csv("patients.csv", index=False)
    after = Tab(journal).post(question=before.question, answer="ill")
    assert ("Not saved" in after.text, said(journal)) == (True, [])


def test_any_earlier_answer_can_be_changed_or_removed(journal):
    tab = Tab(journal).post(answer="80%").post(answer=" Skip").post(answer="10%")
    assert re.findall(r"answers/(\d)", tab.open("answers").html) == ["3", "2", "1"]
    assert "The answer so far: I don't know" in tab.open("answers/2").text
    tab.post("answers/2", answer="60%")
    assert "Removed" in tab.post("answers/1/remove").post("answers/1/remove").text
    assert said(journal) == [{"ill": 0.6}, {"ill": 0.1}]
    assert tab.open("answers/1").status == 409


def test_a_long_replay_waits_until_the_question_is_on_the_screen(journal, monkeypatch):
    monkeypatch.setattr("agqbench.interview.core._QUICK_REPLAY", 0)
    tab = Tab(journal).post(answer="95%")
    waiting, earlier = tab.title, tab.open("answers/1").question
    tab.client.post(f"{tab.root}answers/1", data={"question": earlier, "answer": "0%"})
    with monkeypatch.context() as patch:
        patch.setattr(ActiveLearner, "_replay", None)
        page = tab.client.get(tab.root)
    page.close()
    assert tab.open().title == waiting
    tab.post(answer="50%")
    rows = patients(30)
    expected = ActiveLearner.load(journal).predict_proba(rows)
    np.testing.assert_array_equal(tab.learner.predict_proba(rows), expected)


def test_a_rule_is_read_back_and_counts_once(journal):
    tab, rule = Tab(journal), {"conditions": "age over 50 and pain is not none", "share": "9 in 10"}
    assert "Did you mean 'age'" in tab.post("rule", conditions="agee > 5", share="1%").text
    assert "age is above 50 and pain is not none, what share" in tab.post("rule", **rule).text
    assert (tab.post("rule", **rule).status, said(journal)) == (200, [{"ill": 0.9}])


def test_questions_then_check_rows_then_what_was_learned(journal):
    tab = Tab(journal, agenda=Agenda(questions=2, checks=2))
    for place in "Question 1 of 2", "Question 2 of 2", "Check 1 of 2", "Check 2 of 2":
        assert place in tab.text
        tab.post(answer="ill")
    assert "Thank you" in tab.text
    assert "Accuracy on the check rows" in tab.open("learned").text
    assert (len(said(journal)), len(lines_of(journal, "check"))) == (2, 2)


def test_cells_stay_text_and_avoided_ones_stay_hidden(journal):
    frame = patients(known=2).replace({"mild": "<i>x</i>", "ill": '"><i>y'})
    frame.rename(columns={"age": "<i>{{7*7}}"}).to_csv("patients.csv", index=False)
    tab = Tab(journal, agenda=Agenda(1, 1, "<i>z"), avoid=["bmi", "patient_id"])
    pages = [tab.html, tab.post(answer="<i>w").html, tab.post(answer="80%").html]
    tab.post(answer="well")
    pages += [tab.open(path).html for path in ("answers", "answers/2", "rule", "learned")]
    assert "&lt;i&gt;{{7*7}}" in pages[0]
    assert not re.search(r"<i>[wxyz{]|\bbmi\b|\bP0\d{3}\b", "".join(pages))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.invalid"},
    ],
)
def test_other_sites_cannot_post(journal, headers):
    tab = Tab(journal)
    tab.open(method="POST", data={"question": tab.question, "answer": "80%"}, headers=headers)
    assert (tab.status, said(journal)) == (403, [])


def test_nothing_is_shown_without_the_secret_which_the_journal_does_not_hold(journal):
    tab = Tab(journal)
    for path in "/", "/answers", "/static/page.css", f"{tab.root[:-2]}/", "/é/":
        assert tab.client.get(path).status_code == 403
    assert tab.root.strip("/") not in journal.read_text()
    assert tab.post(question="made up", answer="80%").status == 409
    Path(f"{journal}.secret").write_text("short")
    assert len(secret_for(journal)) == 32 and secret_for(journal) not in tab.root


def test_a_full_disk_is_told_and_the_answer_can_be_sent_again(journal, monkeypatch):
    tab = Tab(journal)
    question = tab.question

    def disk_full(_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", disk_full)
        assert "Not saved: No space left" in tab.post(answer="80%").text
    tab.post(question=question, answer="80%")
    assert said(journal) == [{"ill": 0.8}]


def test_a_port_in_use_is_named_before_anything_is_written(journal):
    with listen("127.0.0.1", 0) as taken:
        assert "--port 0" in ask("--web", "--port", taken.getsockname()[1], succeeds=False)
    assert not journal.exists()


def test_conditions_read_as_words():
    conditions = [
        Condition("age", ">", 20.0),
        Condition("age", "<=", 40.5),
        Condition("pain", "in", ["mild", "none"]),
        Condition("seen", "<", "2024-03-01"),
        Condition("smoker", "=", True),
        Condition("bmi", "is missing"),
    ]
    assert str(in_plain_words(Query(Kind.ROW_SHARE, conditions, "ill"))) == (
        "Of the cases where age is above 20 and at most 40.5, pain is mild or none, "
        "seen is before 2024-03-01, smoker is yes and bmi is missing, what share are ill?"
    )


@pytest.mark.parametrize(
    ("place", "shown"),
    [(("::1", 80, 0, 0), "[::1]:80"), (("0.0.0.0", 80), f"{socket.gethostname()}:80")],
    ids=["ipv6", "everywhere"],
)
def test_the_printed_address_is_one_that_a_browser_takes(place, shown):
    assert address(SimpleNamespace(getsockname=lambda: place), "s") == f"http://{shown}/s/"
