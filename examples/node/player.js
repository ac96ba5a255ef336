// A solver and a codemaker for Codebreaker Harness, in plain Node.js. docs/external.md has the
// protocol. Try: harness run examples/node/tournament.yaml
"use strict";

const readline = require("node:readline");

let secrets = []; // every legal secret, listed once, at "hello"

function listSecrets({ symbols, length, repeats, leading_zero }) {
  let codes = [[]];
  for (let place = 0; place < length; place++) {
    const allowed = [...symbols].filter((symbol) => leading_zero || place > 0 || symbol !== "0");
    codes = codes.flatMap((code) =>
      allowed.filter((symbol) => repeats || !code.includes(symbol)).map((each) => [...code, each]),
    );
  }
  return codes;
}

function fits(code, { guess, exact, misplaced }) {
  const symbols = [...guess];
  if (symbols.filter((symbol, place) => symbol === code[place]).length !== exact) return false;
  const unmatched = [...code];
  for (const symbol of symbols) {
    const place = unmatched.indexOf(symbol);
    if (place >= 0) unmatched.splice(place, 1);
  }
  return code.length - unmatched.length === exact + misplaced;
}

// All chance comes from the request's seed, a whole number below 2 ** 32, so that runs repeat.
const pick = (codes, seed) => codes[Math.floor((seed / 2 ** 32) * codes.length)].join("");

const handlers = {
  hello({ variant }) {
    secrets = listSecrets(variant);
    console.error(`${secrets.length} secrets in ${variant.name}`); // this goes to run.log
    return { protocol: 1 };
  },
  guess({ history, seed }) {
    const candidates = secrets.filter((code) => history.every((row) => fits(code, row)));
    return { guess: pick(candidates, seed), note: `one of ${candidates.length}` };
  },
  secret({ seed }) {
    return { secret: pick(secrets, seed) };
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...handlers[request.type](request) }));
});
