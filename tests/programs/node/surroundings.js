// Prints all that a profiler might have changed, here, in a worker and in children.
const { execFileSync } = require('child_process');
const fs = require('fs');
const threads = require('worker_threads');

console.log(process.execArgv, Object.entries(process.env), fs.readdirSync('.'));
console.log(fs.readFileSync('/proc/self/environ', 'latin1'), execFileSync('env').toString());
if (process.argv[2] === 'family') {
  process.chdir('inner');
  execFileSync(process.execPath, [__filename], { stdio: 'inherit' });
  new threads.Worker(__filename);
}
