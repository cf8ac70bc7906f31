import datetime
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from agqbench import ActiveLearner, Kind, Query
from tests.clinic import FEATURES, ask, patients, run

ADDED = ["predicted_outcome", "probability_ill", "probability_well", "final_outcome"]
NEW = patients(40, seed=2, first=500)


@pytest.fixture
def predict(journal):
    ask("--strategy", "al-us", typed=["ill", "well", "ill"])
    return lambda table, out="out.csv", **more: run("predict", journal, table, "--out", out, **more)


def as_written(path, **keywords):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **keywords)


def test_columns_in_any_order_come_back_as_they_were(predict, journal):
    frame = NEW.iloc[:, ::-1].assign(code="007", note='a, "b"\nc', sum="=1+1")
    frame.loc[0, "pain"], frame.loc[1, "age"] = "dreadful", None
    frame.to_csv("new.csv", index=False)
    Path("patients.csv").unlink()
    assert "missing in 1 row, such as 'dreadful'" in predict("new.csv")
    pd.testing.assert_frame_equal(as_written("out.csv").drop(columns=ADDED), as_written("new.csv"))
    learner, out = ActiveLearner.load(journal), pd.read_csv("out.csv")
    assert out.predicted_outcome.tolist() == learner.predict(frame).tolist()
    np.testing.assert_allclose(out[ADDED[1:3]], learner.predict_proba(frame), atol=1e-6)
    predict("out.csv", "again.csv")
    assert list(as_written("again.csv"))[-8:] == ADDED + [f"{name}_2" for name in ADDED]


def test_an_empty_column_is_pointed_out(predict):
    NEW.assign(age=None).to_csv("new.csv", index=False)
    assert "age: no row has a value" in predict("new.csv")


def test_a_csv_keeps_its_separator_decimal_mark_and_byte_order_mark(predict):
    NEW.to_csv("new.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    predict("new.csv")
    lines = [Path(name).read_bytes().splitlines() for name in ("new.csv", "out.csv")]
    assert all(after.startswith(before + b";") for before, after in zip(*lines, strict=True))
    assert pd.read_csv("out.csv", sep=";", decimal=",").probability_ill.between(0, 1).all()


@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("out", ["csv", "tsv", "xlsx", "parquet"])
def test_every_format_gives_the_same_table(predict, journal, source, out):
    getattr(NEW, f"to_{source.replace('xlsx', 'excel')}")(f"new.{source}", index=False)
    predict(f"new.{source}", f"out.{out}")
    read = {
        "csv": pd.read_csv,
        "tsv": pd.read_table,
        "xlsx": partial(pd.read_excel, engine="openpyxl"),
    }.get(out, pd.read_parquet)
    written = read(f"out.{out}")
    pd.testing.assert_frame_equal(written.drop(columns=ADDED), NEW, check_dtype=False)
    assert written.predicted_outcome.tolist() == ActiveLearner.load(journal).predict(NEW).tolist()


def test_times_of_day_survive_among_dates(predict):
    days = [datetime.datetime(2026, 1, 31), datetime.datetime(2026, 2, 1, 9, 30)]
    NEW[:2].assign(day=days).to_excel("new.xlsx", index=False)
    predict("new.xlsx")
    assert as_written("out.csv").day.tolist() == ["2026-01-31", "2026-02-01 09:30:00"]


def test_text_stays_text_in_spreadsheets(predict):
    texts = ["=1+1", "007", "http://example.org", "1e5", "{=A1}", "<r><t>x</t></r>", "TRUE"]
    frame = NEW[: len(texts)].assign(**{"=note": texts, "day": datetime.date(2026, 1, 31)})
    frame.assign(big=2**60 + 1, tags=[[1, 2]] * len(frame)).to_parquet("new.parquet")
    predict("new.parquet", "out.xlsx")
    columns = {cells[0].value: cells for cells in openpyxl.load_workbook("out.xlsx").active.columns}
    assert [(cell.value, cell.data_type) for cell in columns["=note"]] == [
        (text, "s") for text in ["=note", *texts]
    ]
    assert columns["day"][1].value == datetime.datetime(2026, 1, 31)
    assert (columns["age"][1].value, columns["big"][1].value) == (NEW.age[0], str(2**60 + 1))
    predict("out.xlsx")
    assert as_written("out.csv")["'=note"][0] == "'=1+1"
    predict("new.parquet")
    assert as_written("out.csv").tags[0] == "[1, 2]"


@pytest.mark.parametrize("columns", [["patient_id", *FEATURES, "outcome"], [*FEATURES, "outcome"]])
def test_accuracy_leaves_out_what_the_interview_saw(predict, columns):
    pd.concat([NEW, patients()])[columns].to_csv("all.csv", index=False)
    output = predict("all.csv")
    out = pd.read_csv("out.csv")[:40]
    right = (out.outcome == out.predicted_outcome).sum()
    assert f"never saw: {right / 40:.1%} ({right} of 40)" in output
    assert "of 113)" in output
    assert "7 labelled rows that the model learned from" in output


def test_ids_tell_a_corrected_row_from_a_new_case_with_the_same_values(predict):
    seen = patients(known=2).dropna(subset="outcome")
    pd.concat([seen.assign(age=19), seen[:3].assign(patient_id="new")]).to_csv("a.csv", index=False)
    output = predict("a.csv")
    assert "of 3)" in output
    assert "4 labelled rows that" in output


def test_respelled_ids_do_not_make_seen_rows_new(predict):
    table = patients()
    table.assign(patient_id=table.patient_id.str.replace("P0", "P-")).to_csv("a.csv", index=False)
    output = predict("a.csv")
    assert "No labelled row is new" in output
    assert "7 labelled rows that the model learned from" in output


def test_other_classes_count_as_the_rest_only_against_a_positive_one(predict):
    NEW.replace("well", "cured").to_csv("new.csv", index=False)
    assert "none of the model's classes in" in predict("new.csv")
    patients().drop(columns="outcome").to_csv("patients.csv", index=False)
    ask("--positive", "ill", "--journal", "rest", typed=["0.5"])
    assert "of 40)" in run("predict", "rest", "new.csv", "--out", "out.csv")


def test_refusals_write_nothing(predict, journal):
    Path("link.csv").symlink_to(journal)
    NEW.drop(columns="age").to_csv("new.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "overwrite the input" in predict("patients.csv", "./patients.csv", succeeds=False)
    assert "overwrite the input" in predict("patients.csv", "link.csv", succeeds=False)
    assert ".xlsx" in predict("patients.csv", "out.xls", succeeds=False)
    assert "'age'" in predict("new.csv", succeeds=False)
    assert "not exist" in run("predict", "none", "new.csv", "--out", "o.csv", succeeds=False)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_line_numbers_do_not_make_new_rows_seen(journal):
    def save(name, frame):
        frame[["age", "pain", "outcome"]].to_csv(name, index_label="id")

    save("patients.csv", patients(known=2).assign(age=lambda frame: frame.age + 0.5))
    ask(typed=["0.5"])
    save("new.csv", NEW)
    assert "of 40)" in run("predict", journal, "new.csv", "--out", "out.csv").splitlines()[1]


def test_predict_reads_and_scores_what_ask_does(predict, journal):
    NEW.to_csv("new.csv", index=False)
    clean = predict("new.csv")
    notes = pd.DataFrame({"note": "x"}, NEW.index)
    messy = pd.concat([notes, notes, NEW.assign(outcome=NEW.outcome + ".")], axis=1)
    messy.to_csv("new.txt.gz", index=False, sep=" ", na_rep="-", encoding="utf-16")
    assert predict("new.txt.gz") == clean
    assert Path("out.csv").read_text().startswith("note,note,patient_id,")


def test_a_table_without_a_header_goes_from_ask_to_predict(journal):
    patients(known=2).to_csv("patients.csv", index=False, header=False)
    assert "--no-header" in ask(succeeds=False)
    assert "120 rows" in run("ask", "patients.csv", "--no-header", typed=["0.5"])
    *_, command = run("ask", "patients.csv").splitlines()
    assert "Wrote 120 rows" in run(*command.split()[1:])


def contrary(journal, frame):
    """An interview with one label that the model will not believe, and one check row like it."""
    learner = ActiveLearner(frame[FEATURES], frame.outcome, "al-us", journal=journal)
    row, checked = np.flatnonzero(frame.outcome.isna() & (frame.age < 30))[:2]
    learner.tell(Query.from_row(Kind.LABEL, learner.problem.table, row), "ill")
    (step,) = learner.send_checks({int(checked): 1})
    learner.change(step.id, "ill")
    return [row, checked]


def finals(source, frame):
    frame.to_csv("new.csv", index=False)
    run("predict", source, "new.csv", "--out", "out.csv")
    return pd.read_csv("out.csv").set_axis(frame.index)


@pytest.mark.parametrize("with_ids", [True, False])
def test_the_final_column_has_the_tables_and_the_experts_labels(journal, with_ids):
    frame = patients(known=30)
    told = contrary(journal, frame.set_index("patient_id") if with_ids else frame)
    known = frame.outcome.mask(frame.index.isin(told), "ill")
    for table in (frame, frame.sample(frac=1, random_state=0).drop(columns="outcome")):
        out = finals(journal, table).sort_index()
        assert out.predicted_outcome[told].tolist() == ["well", "well"]
        assert out.final_outcome.tolist() == known.fillna(out.predicted_outcome).tolist()
    corrected = frame.loc[told].assign(outcome=["WELL", "cured"])
    assert finals(journal, corrected).final_outcome.tolist() == ["well", "cured"]


def test_a_label_follows_its_id_and_not_a_lookalike(journal):
    frame = patients(known=30)
    row, _ = contrary(journal, frame.set_index("patient_id"))
    case = frame.loc[[row]]
    table = pd.concat([case.assign(bmi=25.01), case.assign(patient_id="another")])
    assert finals(journal, table).final_outcome.tolist() == ["ill", "well"]


def test_without_ids_one_of_several_equal_rows_is_known_only_in_the_same_table(journal):
    frame = pd.concat([patients(known=30)] * 2, ignore_index=True)
    row, _ = contrary(journal, frame)
    assert finals(journal, frame).final_outcome[[row, row + 120]].tolist() == ["ill", "well"]
    assert finals(journal, frame[::-1]).final_outcome[row] == "well"


@pytest.mark.parametrize(("answer", "final"), [("ill", "ill"), (1.0, "ill"), (0.6, "well")])
def test_a_confidence_is_no_known_class(journal, answer, final):
    frame = patients(known=30)
    learner = ActiveLearner(frame[FEATURES], frame.outcome, journal=journal)
    row = frame.age.where(frame.outcome.isna()).idxmin()
    learner.tell(Query.from_row(Kind.ROW_SHARE, learner.problem.table, row, about="ill"), answer)
    assert finals(journal, frame).final_outcome[row] == final


def test_no_added_column_becomes_a_feature(predict):
    predict("patients.csv")
    run("ask", "out.csv", "--target", "outcome", "--journal", "again", "--strategy", "al-us")
    assert ActiveLearner.load("again").task.table.names == tuple(FEATURES)


def test_a_model_file_predicts_alike_and_does_not_claim_a_test(predict, journal):
    NEW.to_csv("new.csv", index=False)
    from_journal = predict("new.csv")
    assert "has not been measured" in run("export", journal, "--out", "model.agq")
    assert "not a model file" in run("export", journal, "--out", journal, succeeds=False)
    journal.unlink()
    from_file = run("predict", "model.agq", "new.csv", "--out", "other.csv")
    assert Path("other.csv").read_bytes() == Path("out.csv").read_bytes()
    assert from_file.splitlines()[3:7] == from_journal.splitlines()[2:6]
    assert "Recall of ill" in from_file
    assert "never saw" not in from_file
    assert "may have learned from" in from_file
    assert "learned from 7 labelled rows" in from_file
