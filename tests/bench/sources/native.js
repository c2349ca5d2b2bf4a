// Keeps many parts of node busy. Argument: seconds to run (0: one light round).
const vm = require('vm'), v8 = require('v8'), zlib = require('zlib'), crypto = require('crypto');
const seconds = Number(process.argv[2]), end = Date.now() + seconds * 1000;
const sources = Object.entries(process.binding('natives'))
  .filter(([name, text]) => typeof text === 'string' && name !== 'config' && !name.includes('deps/v8') && text.length < 2e5)
  .filter((_, i) => seconds || i % 8 === 0);
const collator = new Intl.Collator('de');
let round = 0;
do {
  sources.forEach(([name, text], i) => {
    const script = new vm.Script(`(function(){${text}\n})//${round}`, { filename: name });
    if (i % 8) return;
    script.createCachedData();
    const counts = {};
    for (const word of text.match(/\w+/g) || []) counts['_' + word] = (counts['_' + word] || 0) + 1;
    Object.keys(JSON.parse(JSON.stringify(counts))).sort(collator.compare);
    v8.deserialize(v8.serialize(counts));
    crypto.createHash('sha256').update(zlib.gunzipSync(zlib.gzipSync(text))).digest();
  });
  round++;
} while (Date.now() < end);
