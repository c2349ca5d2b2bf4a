// Usage: node main.js [worker|child]
const { mix } = require('./mix.js');
const threads = require('worker_threads');

function run(n) {
  let total = 0;
  for (let i = 0; i < n; i++)
    total += mix(i);
  return total;
}

function search(list) {
  let hits = 0;
  for (let i = 0; i < 100000; i++)
    if (list.includes(i + 0.5)) hits++; // SEARCH
  return hits;
}

function litter() {
  const kept = [];
  for (let i = 0; i < 2000000; i++)
    kept[i % 300000] = { i };
  return kept.length;
}

function work() {
  let total = 0;
  for (let i = 0; i < 200; i++)
    total += run(10000);
  console.log(total, search(Array.from({ length: 10000 }, (_, i) => i * 1.5)), litter());
}

const mode = process.argv[2];
if (mode === 'worker')
  new threads.Worker(__filename);
else if (mode === 'child')
  require('child_process').fork(__filename, []);
else
  work();
