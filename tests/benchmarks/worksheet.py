"""Chapter 20's forms on the site: the wait for an answer, and the longest block of the page"""

import statistics

from browsing import CHROMIUM, NO_CHROMIUM, chromium
from support import SITE

from .timing import report

PAGE = SITE / "book/4-practice/20-your-own-test-set.html"

# Milliseconds from a key until every form has its answer, and a timer's longest wait meanwhile.
TYPE = """async (field, text) => {
  const start = performance.now();
  let longest = 0, last = start;
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  do {
    await new Promise((go) => setTimeout(go, 1));
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  } while (document.querySelector(".answer[aria-busy=true]"));
  return [last - start, longest];
}"""
GAIN, BUDGET = "Smallest gain that matters", "Labels you can afford"
EVERYDAY = {
    "the claim": ("Models scored", [f"{models}" for models in range(20, 35)]),
    "the labels": (GAIN, [f"{tenths / 10}%" for tenths in range(20, 5, -1)]),
    "the method": (BUDGET, [f"{thousands},000" for thousands in range(5, 80, 5)]),
    "a score, which moves all three": ("Right answers", [f"{n}" for n in range(8500, 8515)]),
}
LARGEST = {
    "10^15 examples": ("Test examples", "1e15"),
    "a gain that needs 9 * 10^8 labels": (GAIN, "0.008%"),
    "refusing a gain that needs too many": (GAIN, "0.001%"),
    "a budget of 10^10": (BUDGET, "1e10"),
}


def run():
    if not CHROMIUM:
        raise SystemExit(NO_CHROMIUM)
    blocks = []
    with chromium() as browser:
        page = browser.new_page()
        page.goto(PAGE.as_uri())
        page.evaluate("async () => { await MathJax.startup.promise }")

        def wait(label, text):
            milliseconds, block = page.get_by_label(label, exact=True).evaluate(TYPE, text)
            blocks.append(block)
            return milliseconds

        for what, (label, texts) in EVERYDAY.items():
            times = [wait(label, text) for text in texts]
            note = f"slowest {max(times):.0f} ms"
            report(f"{what}, median ms", statistics.median(times), at_most=100, note=note)
        for what, (label, text) in LARGEST.items():
            before = page.get_by_label(label, exact=True).input_value()
            report(f"{what}, in seconds", wait(label, text) / 1000)
            wait(label, before)
    report("the longest block of the main thread, in ms", max(blocks), at_most=50)
