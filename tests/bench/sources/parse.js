// Parses node's own library with the Acorn that node ships. Argument: seconds.
const acorn = require('internal/deps/acorn/acorn/dist/acorn');
const walk = require('internal/deps/acorn/acorn-walk/dist/walk');
const end = Date.now() + Number(process.argv[2]) * 1000;
const sources = Object.entries(process.binding('natives'))
  .filter(([name, text]) => typeof text === 'string' && name !== 'config' && !name.includes('deps/v8'));
while (Date.now() < end)
  for (const [, text] of sources)
    walk.full(acorn.parse(`(function(){${text}\n})`, { ecmaVersion: 'latest', locations: true }), () => {});
