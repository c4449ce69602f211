// Reads what was typed.
Worksheet.fields = () => {
  const { counts, forms, use: useFields } = Worksheet.contents;
  const { grouped, say, typed } = Worksheet.answers(null, Worksheet.words);
  // Undoes the rounding error of one operation, so that 85.6% of 2,000 is 1,712.
  const tidy = (number) => Number(number.toPrecision(15));
  const hasSign = (text) => /[%％]$/.test(text);

  // "1.5 points" becomes "1.5%", and "10k examples" becomes "10e3".
  function withoutUnits(kind, text) {
    if (kind === "choice" || kind === "text") return text.trim();
    const bare = text.trim().replace(/\s*per ?cent$/i, "%");
    if (kind === "share" || kind === "percent") return bare.replace(/\s*(?:(?:percentage |% ?)?(?:points?|pts?)|pp)$/i, "%");
    return bare
      .replace(/\s+(?:rows?|labels?|examples?|models?|checkpoints?|epochs?|questions?|query|queries|scores?)$/i, "")
      .replace(/^([\d.]+) ?k$/i, "$1e3");
  }

  // The fields that the answers so far leave open.
  function asked(fields, texts) {
    const open = new Set();
    const isOpen = ({ when }) => !when || (open.has(when[0]) && texts[when[0]] === when[1]);
    return fields.filter((field) => isOpen(field) && open.add(field.name));
  }

  function value({ kind, choices, optional, limits }, text) {
    const refuse = (complaint, blanks = { text }) => {
      throw new Error(say(complaint, blanks));
    };
    if (kind === "choice" && !Object.hasOwn(choices, text)) refuse("unchosen");
    if (kind === "choice" || kind === "text") return text;
    if (!text) return optional ? null : refuse("blank");
    const signed = hasSign(text), number = signed ? tidy(Formula.number(text)) : Formula.number(text);
    const counted = kind === "count" || (kind === "score" && !signed);
    if (counted && /^[1-9]\d{0,2}\.\d{3}$/.test(text)) refuse("point");
    if (counted && (signed || number % 1)) refuse("whole");
    const isShare = kind === "share" || kind === "percent";
    if (isShare && !signed) {
      if (number > 1 && number <= 100) refuse("count");
      if (number === 1 || (kind === "percent" && number > 0 && number < 1)) refuse("sign");
    }
    const [low, high] = limits.map((end) => (isShare ? typed(end) : grouped(end)));
    if (number < limits[0] || number > limits[1]) refuse("outside", { low, high });
    return number;
  }

  // The values of the fields that can be read, and a message for each of the others.
  function read(fields, texts) {
    const open = asked(fields, texts), values = {}, messages = {};
    for (const field of open) {
      try {
        values[field.name] = value(field, withoutUnits(field.kind, texts[field.name]));
      } catch (error) {
        messages[field.name] = error.message;
      }
    }
    for (const { name, kind, atMost, atLeast } of open) {
      for (const [rule, sign] of [[atMost, 1], [atLeast, -1]]) {
        if (!(rule && name in values && rule[0] in values)) continue;
        if (kind === "score" && hasSign(withoutUnits(kind, texts[name])))
          values[name] = Math.floor(tidy(values[name] * values[rule[0]]));
        if (sign * values[name] > sign * values[rule[0]]) messages[name] = rule[1];
      }
    }
    return { values, messages };
  }

  // The first form's accuracy, or null if its counts cannot be read.
  function observed(texts) {
    const { values, messages } = read(counts, texts);
    return Object.keys(messages).length ? null : values.right / values.rows;
  }

  // All that a form's answer depends on. A message under "2.step" is for the second use.
  function understand(name, { texts, uses }) {
    const { values, messages } = read(forms[name], texts);
    if (name === "claim") {
      values.uses = uses.map((use, index) => {
        const reading = read(useFields, use);
        for (const [field, message] of Object.entries(reading.messages)) messages[`${index + 1}.${field}`] = message;
        return reading.values;
      });
    } else if (values.accuracy === null) {
      values.accuracy = observed(texts);
      if (values.accuracy === null) messages.accuracy = say("no_accuracy");
    }
    return Object.keys(messages).length ? { messages } : { values };
  }

  return { asked, observed, understand };
};
