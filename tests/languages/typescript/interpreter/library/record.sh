#!/bin/sh
# Writes results.jsonl: what Node gives for each line of expressions.txt.
set -e
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
npm install --prefix . --silent --ignore-scripts commander@12 dedent@1 js-yaml@4 minimist@1 tslib@2 yaml@2 yargs@17
{
  cat "$here/imports.mjs"
  echo 'const named = (_, it) => (it === undefined || it !== it ? `<${it}>` : it);'
  sed 's/.*/console.log(JSON.stringify(&, named));/' "$here/expressions.txt"
} > all.mjs
node all.mjs > "$here/results.jsonl"
