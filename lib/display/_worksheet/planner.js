// The arithmetic of lib's Use, remaining_claim, labels_needed and choose_method.
Worksheet.planner = ({ MARGIN, logChoose, logPmf, logTail, lowerLimit, upperLimit }) => {
  const { ceil, exp, floor, LN2, log, log1p, max, min, PI, sqrt } = Math;
  const METHODS = ["fresh slices", "ledger", "one bit each"]; // on a tie, the first is recommended
  const GAIN_STEPS = 2 ** 20;
  const AFRESH = 128; // a running product is restarted this often, in case it has underflowed

  // The first whole number from low that passes, or high. It probes where Python's bisect does,
  // which matters because the power wobbles as the examples increase.
  function firstPassing(low, high, passes) {
    while (low < high) {
      const middle = floor((low + high) / 2);
      if (passes(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  // What the add-one-half forecaster charges: ln B(1/2, 1/2) - ln B(yeses + 1/2, noes + 1/2).
  function pathPrice(questions, yeses) {
    const a = yeses + 0.5, b = questions - yeses + 0.5;
    return log((PI * a * b) / (a + b)) + logChoose(a + b, a);
  }

  // ln of the number of ways to answer the queries with at most so many yeses.
  function countingPrice(questions, yeses) {
    if (yeses >= questions) return questions * LN2;
    if (2 * yeses > questions) {
      const others = countingPrice(questions, questions - yeses - 1);
      return questions * LN2 + log1p(-exp(others - questions * LN2));
    }
    let sum = 1;
    for (let j = yeses, term = 1; j > 0 && term > 1e-20; j--) sum += term *= j / (questions - j + 1);
    return logChoose(questions, yeses) + log(sum);
  }

  // The price in nats of one use, as the form describes it.
  function price(use, rows) {
    const { kind } = use;
    if (kind === "other") return use.nats;
    if (kind === "decisions") {
      const capped = use.capped === "yes";
      return capped ? countingPrice(use.questions_cap, use.yeses_cap) : pathPrice(use.questions, use.yeses);
    }
    if (kind === "scores") return use.looks * log((use.step ? ceil((1 / use.step).toFixed(9)) : rows) + 1);
    if (use[`${kind}_feedback`] === "yes") return use[kind] * log(rows + 1);
    return log(use[`${kind}_cap`] ?? use[kind] * (use[kind] + 1));
  }

  function remainingClaim(right, rows, uses, delta) {
    const spent = uses.reduce((sum, use) => sum + price(use, rows), 0);
    const level = log(delta / 2), accuracy = right / rows;
    const lower = lowerLimit(right, rows, level - spent), upper = upperLimit(right, rows, level - spent);
    const fresh = firstPassing(1, rows, (n) => logTail(accuracy * n, n, lower) <= level);
    return { accuracy, lower, upper, spent, fresh };
  }

  // The sign test's chance of a yes, as a function of the true gain. It is a mixture over how many
  // examples count. One more changes a tail by one term, so each tail comes from the last.
  function signTestPower(rows, disagreement, logLevel) {
    const level = logLevel - MARGIN; // so a p-value exactly at the level is not counted on
    const mean = rows * disagreement;
    const reach = 6 * sqrt(mean * (1 - disagreement)) + 10; // leaving out the rest only loses power
    const first = max(1, floor(mean - reach), ceil(-level / LN2)), last = ceil(min(rows, mean + reach) - 0.5);
    if (first > last) return () => 0;

    // For each count: its chance, and the fewest wins that earn a yes.
    const weights = new Float64Array(last - first + 1), wins = new Float64Array(last - first + 2);
    wins[0] = firstPassing(1, first, (needed) => logTail(needed, first, 0.5) <= level);
    let tail = exp(logTail(wins[0], first, 0.5) - level), oneShort = 0; // both in units of the level
    for (let i = 0, counted = first; counted <= last; i++, counted++) {
      const afresh = i % AFRESH === 0;
      if (afresh || weights[i - 1] < 1e-200) weights[i] = exp(logPmf(counted, rows, disagreement));
      else weights[i] = (weights[i - 1] * (rows - counted + 1) * disagreement) / (counted * (1 - disagreement));
      if (afresh) oneShort = exp(logPmf(wins[i] - 1, counted, 0.5) - level);
      tail += oneShort / 2;
      const rises = tail > 1;
      oneShort *= (counted + 1) / (rises ? wins[i] : counted + 2 - wins[i]) / 2;
      if (rises) tail -= oneShort;
      wins[i + 1] = wins[i] + (rises ? 1 : 0);
    }

    return (gain) => {
      const share = (1 + gain / disagreement) / 2;
      let power = 0, chance = exp(logTail(wins[0], first, share)), oneShort = 0;
      for (let i = 0, counted = first; counted <= last; i++, counted++) {
        if (i % AFRESH === 0) oneShort = exp(logPmf(wins[i] - 1, counted, share));
        power += weights[i] * chance;
        chance += share * oneShort;
        const rises = wins[i + 1] > wins[i];
        oneShort *= (counted + 1) * (rises ? share / wins[i] : (1 - share) / (counted + 2 - wins[i]));
        if (rises) chance -= oneShort;
      }
      return power;
    };
  }

  // Into how many slices a method cuts the examples, and how many nats it has spent by the end.
  function cost(method, { questions, yeses }) {
    if (method === "fresh slices") return [questions, log(questions)];
    return [1, method === "ledger" ? pathPrice(questions, yeses) : questions * LN2];
  }

  // For a ledger. Infinity if the search passes mostSearched.
  function labelsNeeded(plan, mostSearched) {
    const level = log(plan.delta) - cost("ledger", plan)[1];
    const enough = (rows) => signTestPower(rows, plan.disagreement, level)(plan.gain) >= plan.power;
    let most = 1;
    for (; !enough(most); most *= 2) if (most >= mostSearched) return Infinity;
    return firstPassing(floor(most / 2), most, enough);
  }

  function smallestGain(method, plan) {
    const [slices, nats] = cost(method, plan), step = plan.disagreement / GAIN_STEPS;
    const power = signTestPower(floor(plan.budget / slices), plan.disagreement, log(plan.delta) - nats);
    const steps = firstPassing(1, GAIN_STEPS + 1, (i) => power(i * step) >= plan.power);
    return steps <= GAIN_STEPS ? steps * step : Infinity;
  }

  const roundHalfToEven = (x) => (x % 1 === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

  function drop(method, plan) {
    const locks = method === "lock a part", [slices, nats] = locks ? [1, 0] : cost(method, plan);
    const rows = locks ? roundHalfToEven(plan.budget * plan.locked) : floor(plan.budget / slices);
    if (!rows) return Infinity;
    return plan.accuracy - lowerLimit(roundHalfToEven(plan.accuracy * rows), rows, log(plan.delta / 2) - nats);
  }

  // Pairs of a method and its gain or drop, best first, and the best method if any is useful.
  function chooseMethod(plan) {
    const verdicts = plan.goal === "verdicts";
    const figures = (verdicts ? METHODS : ["lock a part", ...METHODS])
      .map((method) => [method, (verdicts ? smallestGain : drop)(method, plan)])
      .sort(([, a], [, b]) => (a > b) - (a < b));
    const useless = verdicts ? Infinity : plan.accuracy - plan.baseline;
    return { figures, best: figures[0][1] < useless ? figures[0][0] : null };
  }

  return { chooseMethod, labelsNeeded, remainingClaim };
};
