"""Chapter 20's forms on the built site. `make test` builds it first."""

import math
import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from support import SITE

import lib
from lib import Use
from lib.display import Worksheet

PAGE = SITE / "book/4-practice/20-your-own-test-set.html"
TITLES = "What can I still claim?", "How many labels do I need?", "Which method?"
KINDS = ["models", "epochs", "decisions", "scores", "other"]

# Runs a function of the page's own parts on each case.
EACH = """(cases) => {
  const { hypotheses } = JSON.parse(document.querySelector(".worksheet").dataset.form);
  const planner = Worksheet.planner(Worksheet.binomial());
  const { answer } = Worksheet.answers(planner, Worksheet.words, hypotheses);
  const { understand } = Worksheet.fields(), { example, forms } = Worksheet.contents;
  return cases.map(FUNCTION);
}"""


@pytest.fixture(scope="module")
def on_the_page(browser):
    page = browser.new_page()
    page.goto(PAGE.as_uri(), timeout=90_000)
    yield lambda function, cases: page.evaluate(EACH.replace("FUNCTION", function), cases)
    page.close()


@pytest.fixture
def visit(new_page):
    """Open the page from a file, and give its three forms. No script may fail or call out."""
    faults = []

    def forms(address=None, **options):
        page = new_page(**options)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda ask: ask.url.startswith("http") and faults.append(ask.url))
        page.goto(address or PAGE.as_uri())
        return [page.get_by_role("form", name=title) for title in TITLES]

    yield forms
    assert faults == []


def fill(form, texts):
    for label, text in texts.items():
        form.get_by_label(label, exact=True).fill(text)


def choose(form, question, reply):
    form.get_by_role("radiogroup", name=question).get_by_label(reply).check()


def expect_claim(form, *arguments, **settings):
    """The form shows the sentence that lib prints."""
    report = lib.remaining_claim(*arguments, **settings).summary.splitlines()
    (sentence,) = (line for line in report if line.startswith("With "))
    expect(form.locator(".answer[aria-busy=false]")).to_contain_text(sentence)


def spread(rng, low, high):
    """A whole number, as likely to have any number of digits."""
    return min(high, max(low, round(math.exp(rng.uniform(math.log(low or 0.3), math.log(high))))))


def some_use(rng, most):
    """One use, as the form's values and as lib's."""
    kind, count = rng.choice(KINDS), spread(rng, 1, most)
    cap = rng.choice([None, count, count + spread(rng, 1, most)])
    if kind == "other":
        nats = rng.choice([0, rng.random(), count])
        return {"kind": kind, "nats": nats, "what": ""}, Use.other(nats)
    if kind == "scores":
        step = rng.choice([None, 0.5, 0.03, 0.01, 0.001, 1e-6])
        return {"kind": kind, "looks": count, "step": step}, Use.scores(count, step=step)
    if kind == "decisions":
        yeses = rng.choice([0, count, count // 2, spread(rng, 0, count)])
        caps = cap and (cap, yeses + rng.choice([0, 3, cap // 3]))
        told = {"kind": kind, "questions": count, "yeses": yeses, "capped": "yes" if cap else "no"}
        if caps:
            told |= {"questions_cap": caps[0], "yeses_cap": caps[1]}
        return told, Use.decisions(count, yeses, cap=caps)
    feedback = rng.random() < 0.3
    told = {"kind": kind, kind: count, f"{kind}_feedback": "yes" if feedback else "no"}
    if cap and not feedback:
        told[f"{kind}_cap"] = cap
    select = Use.best_of if kind == "models" else Use.early_stopping
    return told, select(count, cap=cap, feedback=feedback)


def some_plan(rng):
    questions = spread(rng, 1, rng.choice([300, 10**5]))
    return {
        "questions": questions,
        "yeses": spread(rng, 1, min(questions, 200)),
        "disagreement": rng.choice([1, 0.001, 0.1, round(rng.uniform(0.01, 0.6), 3)]),
        "power": rng.choice([0.8, 0.01, 0.5, 0.999]),
        "delta": rng.choice([0.05, 1e-6, 0.01, 0.43]),
    }


def test_the_claim_is_libs_to_far_more_places_than_are_shown(on_the_page):
    rng, cases, claims = random.Random(20), [], []
    for _ in range(240):
        rows = rng.choice([1, 10**15, *(spread(rng, 1, most) for most in (10**4, 10**6, 10**15))])
        right = rng.choice([0, 1, rows - 1, rows, *(int(rows * rng.random()) for _ in range(6))])
        uses = [some_use(rng, rng.choice([50, 50, 10**4, 10**8])) for _ in range(rng.randrange(4))]
        delta = rng.choice([0.05, 0.05, 0.5, 1e-6])
        cases.append([right, rows, [told for told, _ in uses], delta])
        claims.append(lib.remaining_claim(right, rows, [use for _, use in uses], delta=delta))
    found = on_the_page("(c) => planner.remainingClaim(...c)", cases)
    for case, ours, claim in zip(cases, found, claims, strict=True):
        assert ours["spent"] == pytest.approx(claim.spent, rel=1e-7), case
        # The page shows four places. Past 10^9 rows lib pads its deep tails for rounding error.
        error = 1e-9 if case[1] <= 10**9 else 1e-6
        assert ours["lower"] == pytest.approx(claim.lower, rel=0, abs=error), case
        assert ours["upper"] == pytest.approx(claim.upper, rel=0, abs=error), case
        if claim.useful and case[1] <= 10**9:
            assert ours["fresh"] == pytest.approx(claim.fresh_labels, rel=1e-5), case


def test_the_labels_needed_are_libs(on_the_page):
    rng, plans = random.Random(21), []
    for _ in range(50):
        plan = some_plan(rng)
        plans.append(plan | {"gain": plan["disagreement"] / rng.choice([1, 1.01, 2, 5, 12])})
    found = on_the_page("(plan) => planner.labelsNeeded(plan, 2 ** 30)", plans)
    for plan, ours in zip(plans, found, strict=True):
        if ours != (theirs := lib.labels_needed(**plan)):
            # lib's power carries the rounding error of ln n!, worth a few labels in ten million.
            error = 1e-15 * math.lgamma(theirs + 1)
            most = lib.labels_needed(**plan | {"power": plan["power"] + error})
            least = lib.labels_needed(**plan | {"power": plan["power"] - error})
            assert theirs > 10**6 and least <= ours <= most, plan


def test_the_methods_are_ranked_as_lib_ranks_them(on_the_page):
    rng, plans = random.Random(22), []
    for goal in ["verdicts", "final number"] * 45:
        score = {
            "accuracy": rng.choice([0, 1, 0.5, 0.9, rng.random()]),
            "baseline": rng.choice([0, 0.5, 0.97]),
            "locked": rng.choice([0.001, 0.1, 0.5, 0.999]),
        }
        budget = spread(rng, 1, 10**7 if goal == "verdicts" else 10**10)
        plans.append(some_plan(rng) | score | {"goal": goal, "budget": budget})
    for plan, ours in zip(plans, on_the_page("planner.chooseMethod", plans), strict=True):
        advice = lib.choose_method(plan.pop("budget"), **plan)
        assert dict(ours["figures"]) == pytest.approx(advice.figures, rel=0, abs=1e-9), plan
        assert ours["best"] == advice.best, plan


def test_a_claim_has_libs_sentence_and_assumptions(on_the_page):
    rng, cases, claims = random.Random(23), [], []
    for _ in range(60):
        rows, confidence = spread(rng, 50, 10**5), rng.choice([0.9, 0.95, 0.999])
        right, baseline = round(rows * rng.uniform(0.5, 1)), rng.choice([0.5, 0.8, 0.97])
        uses = [some_use(rng, 60) for _ in range(rng.randrange(4))]
        score = {"right": right, "rows": rows, "baseline": baseline, "confidence": confidence}
        cases.append(score | {"uses": [told for told, _ in uses]})
        settings = {"baseline": baseline, "delta": 1 - confidence}
        claims.append(lib.remaining_claim(right, rows, [use for _, use in uses], **settings))
    for ours, claim in zip(on_the_page("(c) => answer('claim', c)", cases), claims, strict=True):
        assert ours["lines"][0 if claim.useful else 1] in claim.summary.splitlines()
        assert set(claim.hypotheses) <= set(ours["hypotheses"])


def test_the_forms_have_the_documented_fields_and_stop_where_lib_does(on_the_page):
    (fields,) = on_the_page("() => Object.values(forms).flat()", [0])
    most = {field["name"]: field["limits"][1] for field in fields}
    with pytest.raises(ValueError, match="choose from") as refusal:
        Worksheet(n=5)
    assert set(str(refusal.value).split("choose from ")[1].split(", ")) == set(most)
    plan = {"questions": 1, "yeses": 1, "disagreement": 1e-6}
    with pytest.raises(ValueError, match=f"{int(most['rows']):,}"):
        lib.remaining_claim(1, most["rows"] + 1, [])
    with pytest.raises(ValueError, match=f"{int(most['budget']):,}"):
        lib.choose_method(most["budget"] + 1, goal="verdicts", **plan)
    with pytest.raises(ValueError, match=f"{2**30:,}"):
        lib.labels_needed(1e-9, **plan)


@pytest.mark.parametrize(
    ("form", "field", "value", "texts"),
    [
        ("claim", "right", 8560, "8,560| 8560 |85.6%|85.604 %|8.56e3|85.6 percent"),
        ("claim", "rows", 10_000, "10^4|10 000|1e4|10k|10,000 rows|10k examples"),
        ("labels", "questions", 30, "30 queries|30 questions"),
        ("labels", "gain", 0.015, "1.5%|1.5 points|1.5pts|1.5 pp|1.5 Percentage points"),
        ("labels", "gain", 0.01, "1 point|1 per cent|1% point"),
        ("labels", "disagreement", 0.08, "0.08|8%|2/25"),
        ("method", "budget", 2500, "2.5k|2,500 labels"),
    ],
)
def test_values_as_people_type_them(on_the_page, form, field, value, texts):
    cases = [[form, {field: text}] for text in texts.split("|")]
    found = on_the_page("([form, given]) => understand(form, example(given))", cases)
    assert [each.get("values", {}).get(field, each) for each in found] == [value] * len(cases)


def test_an_impossible_plan_gets_no_number(visit):
    claim, labels, method = visit()
    fill(claim, {"Right answers": "1,950", "Test examples": "2,000"})
    for form, most in (labels, "4%"), (method, "5%"):
        expect(form.locator(".message:visible")).to_contain_text(f"at most {most} of the examples")
        expect(form.locator(".answer")).to_have_text(
            "No answer yet. See the message under: Disagreement."
        )
    fill(labels, {"Disagreement": "4%"})
    needed = lib.labels_needed(0.01, questions=100, yeses=5, disagreement=0.04)
    expect(labels.locator(".headline")).to_have_text(f"You need about {needed:,} labels.")
    expect(labels.locator(".answer")).not_to_contain_text("Twice the gain")

    advice = lib.choose_method(2000, goal="verdicts", questions=100, yeses=5, disagreement=0.04)
    assert 0.975 + advice.figures[advice.best] > 1
    fill(method, {"Labels you can afford": "2,000"})
    expect(method.locator(".headline")).to_contain_text("No method")
    fill(labels, {"Smallest gain that matters": "3%"})
    expect(labels.locator(".message:visible")).to_contain_text("cannot rise")


def test_after_back_and_forward_the_address_still_gives_the_answer_shown(visit):
    claim = visit()[0]
    page = claim.page
    page.locator(".page-toc").get_by_role("link", name=TITLES[0]).click()
    for right, move in (8123, page.go_back), (8456, page.go_forward):
        fill(claim, {"Right answers": str(right)})
        page.wait_for_function(f"location.search.includes('right={right}')")
        move()
        page.wait_for_function(f"location.search.includes('right={right}')")
        for form in claim, visit(page.url)[0]:
            expect_claim(form, right, 10_000, Use.best_of(40, cap=None, feedback=False))


@pytest.mark.parametrize("which", range(3))
def test_a_shared_link_opens_at_its_answer(visit, which):
    form = visit()[which]
    fill(form, {"Confidence": "99%"})
    form.page.wait_for_function("location.search.includes('confidence=99')")
    theirs = visit(form.page.url, viewport={"width": 390, "height": 700})[which]
    theirs.page.evaluate("async () => { await MathJax.startup.promise }")
    expect(theirs.locator(".headline")).to_be_in_viewport(ratio=1)


def test_an_engineer_fills_in_the_forms_on_a_phone_and_shares_them(visit):
    claim, labels, method = visit(viewport={"width": 390, "height": 800}, has_touch=True)
    fill(claim, {"Right answers": "1,712", "Test examples": " 2000 ", "Models scored": "25"})
    use = Use.best_of(25, cap=None, feedback=False)
    expect_claim(claim, 1712, 2000, use)
    expect(claim.locator(".answer")).to_contain_text(use.hypothesis)
    expect(claim.get_by_role("img", name="What you can claim")).to_be_visible()
    expect(labels.locator(".answer")).to_contain_text("from 85.6% to 86.6%")

    fill(labels, {"Queries you will ask": "30"})
    needed = lib.labels_needed(0.01, questions=30, yeses=5, disagreement=0.1)
    expect(labels.locator(".headline")).to_contain_text(f"{needed:,} labels")
    expect(method.get_by_label("Queries you will ask")).to_have_value("30")
    choose(method, "What must be certified?", "One final number")
    expect(method.locator(".answer")).to_contain_text("If you then observe 85.6%")
    fill(claim, {"Baseline to beat": "97%"})
    expect(claim.locator(".headline")).to_contain_text("Nothing useful")
    expect(method.locator(".headline")).to_contain_text("No method")

    page = claim.page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.wait_for_function("location.search.includes('baseline=97')")
    page.evaluate("location.hash = 'which-method'")
    for theirs, ours in zip(visit(page.url), (claim, labels, method), strict=True):
        expect(theirs.locator(".answer")).to_have_text(ours.locator(".answer").text_content())


def test_uses_of_every_kind_are_added_and_removed(visit):
    claim = visit()[0]

    def add(kind, texts):
        claim.get_by_role("button", name="Add a use").press("Enter")
        expect(claim.locator(".answer")).to_contain_text("No answer yet")
        use = claim.locator(".use").last
        expect(use.get_by_label("What did you do?")).to_be_focused()
        use.get_by_label("What did you do?").select_option(kind)
        fill(use, texts)
        return use

    choose(claim, "fix a limit", "Yes")
    fill(claim, {"The most models allowed": "39"})
    expect(claim.locator(".message:visible")).to_contain_text("it was no limit")
    fill(claim, {"The most models allowed": "50"})
    add("epochs", {"Checkpoints scored": "3"})
    decisions = add("decisions", {"Queries answered": "30", "Answers that were yes": "2"})
    choose(decisions, "fix limits", "Yes")
    fill(decisions, {"The most queries allowed": "40", "The most yeses allowed": "4"})
    scores = add("scores", {"Scores seen": "2"})
    choose(scores, "rounded", "Yes")
    fill(scores, {"Rounded to a multiple of": "0.1%"})
    add("other", {"Its maximal leakage, in nats": "ln 3"})
    uses = [
        Use.best_of(40, cap=50, feedback=False),
        Use.early_stopping(3, cap=None, feedback=True),
        Use.decisions(30, 2, cap=(40, 4)),
        Use.scores(2, step=0.001),
        Use.other(math.log(3)),
    ]
    expect_claim(claim, 9000, 10_000, uses)
    claim.page.wait_for_function("location.search.includes('5.nats=ln')")
    claim.page.reload()
    expect_claim(claim, 9000, 10_000, uses)
    claim.get_by_role("button", name="Remove use 2").click()
    expect_claim(claim, 9000, 10_000, uses[:1] + uses[2:])
    for _ in range(4):
        claim.get_by_role("button", name="Remove use 1").click()
    expect_claim(claim, 9000, 10_000, [])


def test_bad_input_gets_a_message_beside_its_field_and_no_answer(visit):
    claim, labels, method = visit()
    for form, label, text, message in [
        (claim, "Right answers", "1,5", "two ways"),
        (claim, "Right answers", "10,001", "more right answers than examples"),
        (claim, "Test examples", "2e15", "1,000,000,000,000,000"),
        (claim, "Baseline to beat", "85", "a count or a percentage"),
        (claim, "Right answers", "0.856", "whole number"),
        (claim, "Right answers", "101%", "more right answers than examples"),
        (claim, "Test examples", "", "Type a number"),
        (claim, "Confidence", "0.05", "between 50% and 99.9999%"),
        (claim, "Models scored", "1.000", "thousands or decimals"),
        (labels, "Smallest gain that matters", "0.5", "a fraction or a percentage"),
        (labels, "Smallest gain that matters", "0.001%", "1,073,741,824 labels"),
        (method, "Labels you can afford", "1e11", "10,000,000,000"),
    ]:
        field = form.get_by_label(label, exact=True)
        good = field.input_value()
        field.fill(text)
        expect(field.locator("+ .message")).to_contain_text(message)
        expect(field).to_have_attribute("aria-invalid", "true")
        expect(form.locator(".answer")).to_have_text(
            f"No answer yet. See the message under: {label}."
        )
        field.fill(good)
        expect(form.locator(".headline")).to_be_visible()
        expect(field.locator("+ .message")).to_be_hidden()

    fill(labels, {"Smallest gain that matters": "0.008%"})  # slow, and overtaken
    expect(labels.locator(".headline")).not_to_have_text(
        "You need about 57,179 labels.", use_inner_text=True
    )
    fill(labels, {"Smallest gain that matters": "2%"})
    needed = lib.labels_needed(0.02, questions=100, yeses=5, disagreement=0.1)
    expect(labels.locator(".headline")).to_have_text(f"You need about {needed:,} labels.")


def test_text_from_the_address_stays_text(visit):
    name = r"<img src=x><b>a</b> \(x\) {what} $&"
    query = urlencode({"uses": 1, "1.kind": "other", "1.nats": 2, "1.what": name})
    claim = visit(f"{PAGE.as_uri()}?{query}")[0]
    claim.page.evaluate(
        "async () => { await MathJax.startup.promise; await MathJax.typesetPromise() }"
    )
    expect(claim.locator(".answer")).to_contain_text(name)
    assert claim.locator("img, b, mjx-container").count() == 0


@pytest.mark.parametrize(
    "query",
    ["1.kind=scores&1.looks=3", "1.kind=constructor&uses=0", "uses=999999999"],
)
def test_an_address_that_has_lost_a_use_gives_no_claim(visit, query):
    claim = visit(f"{PAGE.as_uri()}?{query}")[0]
    expect(claim.locator(".use").last).to_contain_text("Choose one.")
    expect(claim.locator(".answer")).to_contain_text("No answer yet")


def test_without_scripts_the_page_says_so(new_page):
    page = new_page(java_script_enabled=False)
    page.goto(PAGE.as_uri())
    expect(page.locator(".worksheet p").first).to_have_text(re.compile("needs JavaScript"))
