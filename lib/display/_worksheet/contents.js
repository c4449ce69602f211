// Every question on the three forms. A name that is on several forms has one value on all of them.
//
// kind: a "share" is typed as 0.9 or as 90%. A "percent" needs its sign, because 0.5 might well mean
//   half a point. A "score" is a count, or a percentage of the field that it may not exceed.
// when: asked only if that earlier field has this answer.
// atMost, atLeast: another field, and what to say if this one passes it.
Worksheet.contents = (() => {
  const field = (name, label, kind, more) =>
    ({ name, label, kind, start: "", help: "", limits: [1, 1e9], choices: {}, ...more });

  const MORE_YESES = ["questions", "There cannot be more yeses than queries."];
  const limit = (name, label, kept, capped) =>
    field(name, label, "count", {
      limits: [0, 1e9],
      when: [capped, "yes"],
      atLeast: [kept, "You went past this limit, so it was no limit. Answer no above."],
    });
  const capped = (name, label, help, when) =>
    field(name, label, "choice", { start: "no", help, choices: { no: "No, or not sure", yes: "Yes" }, when });
  const selection = (things, count, feedback, example) => [
    field(things, count, "count", { help: "Count the losers too.", when: ["kind", things] }),
    field(`${things}_feedback`, feedback, "choice", {
      start: "yes",
      help: example,
      choices: { yes: "Yes, or not sure", no: "No, and no other score would have" },
      when: ["kind", things],
    }),
    capped(
      `${things}_capped`,
      "Did you fix a limit before the first look?",
      "It counts only if you would have kept to it whatever the results.",
      [`${things}_feedback`, "no"],
    ),
    limit(`${things}_cap`, `The most ${things} allowed`, things, `${things}_capped`),
  ];

  // A new use starts with no counts, and with the answers that claim least.
  const use = [
    field("kind", "What did you do?", "choice", {
      start: "models",
      choices: {
        models: "Scored models and kept one",
        epochs: "Kept one checkpoint of a run",
        decisions: "Heard only yes or no",
        scores: "Saw scores and acted on them",
        other: "Something else, of known leakage",
      },
    }),
    ...selection(
      "models",
      "Models scored",
      "Did any score influence which model was built next?",
      "Yes for tuning by hand or a Bayesian search. No for a list written in advance.",
    ),
    ...selection(
      "epochs",
      "Checkpoints scored",
      "Did any score steer the training?",
      "Yes if the learning rate drops when the test score stalls. Stopping is not steering.",
    ),
    field("questions", "Queries answered", "count", { when: ["kind", "decisions"] }),
    field("yeses", "Answers that were yes", "count", { limits: [0, 1e9], when: ["kind", "decisions"], atMost: MORE_YESES }),
    capped(
      "capped",
      "Did you fix limits on both before the first look?",
      "They count only if you would have kept to them whatever the results.",
      ["kind", "decisions"],
    ),
    limit("questions_cap", "The most queries allowed", "questions", "capped"),
    limit("yeses_cap", "The most yeses allowed", "yeses", "capped"),
    field("looks", "Scores seen", "count", { help: "Count every number that steered you.", when: ["kind", "scores"] }),
    field("rounded", "Were they rounded before anyone saw them?", "choice", {
      start: "no",
      choices: { no: "No, they were exact accuracies", yes: "Yes" },
      when: ["kind", "scores"],
    }),
    field("step", "Rounded to a multiple of", "percent", {
      help: "A share of the score's range: 1% for a score shown as 86%, and 0.1% for 85.6%.",
      limits: [1e-8, 0.5],
      when: ["rounded", "yes"],
    }),
    field("nats", "Its maximal leakage, in nats", "number", {
      help: "At most ln N, if it has N possible outputs.",
      limits: [0, 1e12],
      when: ["kind", "other"],
    }),
    field("what", "What it was", "text", { help: "A name for the report, if you like.", when: ["kind", "other"] }),
  ];

  const counts = [
    field("right", "Right answers", "score", {
      start: "9,000",
      help: "The final model's count, or a percentage that was not rounded up.",
      limits: [0, 1e15],
      atMost: ["rows", "There cannot be more right answers than examples."],
    }),
    field("rows", "Test examples", "count", {
      start: "10,000",
      help: "One for each person, patient or document.",
      limits: [1, 1e15],
    }),
  ];
  const baseline = field("baseline", "Baseline to beat", "share", {
    start: "50%",
    help: "What always guessing the commonest class would score.",
    limits: [0, 0.999999],
  });
  const confidence = field("confidence", "Confidence", "share", {
    start: "95%",
    help: "How often the method must be right. Choose it before you see the answer.",
    limits: [0.5, 0.999999],
  });
  const gain = field("gain", "Smallest gain that matters", "percent", {
    start: "1%",
    help: "From 90% to 91% is a gain of 1%, or one point.",
    limits: [1e-6, 1],
    atMost: ["disagreement", "A gain cannot be larger than the disagreement."],
  });
  const plan = [
    field("accuracy", "Your accuracy", "share", { help: "Leave it empty to use the first form's.", limits: [0, 1], optional: true }),
    field("questions", "Queries you will ask", "count", { start: "100", help: "Each is: does this model beat that one?" }),
    field("yeses", "Yeses you expect", "count", { start: "5", help: "Count the last one, which you hope for.", atMost: MORE_YESES }),
  ];
  const guesses = [
    field("disagreement", "Disagreement", "share", {
      start: "10%",
      help: "The share of examples that exactly one of two models gets right.",
      limits: [1e-6, 1],
    }),
    field("power", "Chance of finding the gain", "share", { start: "80%", help: "Statisticians call it power.", limits: [0.01, 0.999] }),
  ];
  const forms = {
    claim: [...counts, baseline, confidence],
    labels: [gain, ...plan, ...guesses, confidence],
    method: [
      field("goal", "What must be certified?", "choice", {
        start: "verdicts",
        choices: { verdicts: "Verdicts along the way", "final number": "One final number" },
      }),
      field("budget", "Labels you can afford", "count", {
        start: "10,000",
        help: "New examples, which nobody has looked at.",
        limits: [1, 1e10],
      }),
      ...plan,
      ...guesses.map((each) => ({ ...each, when: ["goal", "verdicts"] })),
      field("locked", "Share you could lock away", "share", {
        start: "50%",
        help: "You would tune on the rest.",
        limits: [0.001, 0.999],
        when: ["goal", "final number"],
      }),
      { ...baseline, when: ["goal", "final number"] },
      confidence,
    ],
  };

  const starts = (fields) => Object.fromEntries(fields.map(({ name, start }) => [name, start]));
  const newUse = () => starts(use);
  // What the forms hold at first: chapter 20's example, but for the given texts.
  const example = (given) => ({
    texts: { ...starts(Object.values(forms).flat()), ...given },
    uses: [{ ...newUse(), models: "40", models_feedback: "no" }],
  });

  return { counts, example, forms, newUse, use };
})();
