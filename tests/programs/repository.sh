#!/bin/sh
# Source this in a test: it enters a git repository "project", which it makes at first, and gives
# functions that add to its history. The program's cost is the sum of the numbers in a.h and b.h.

export GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Ada GIT_AUTHOR_EMAIL=ada@example.org
export GIT_COMMITTER_NAME=Ada GIT_COMMITTER_EMAIL=ada@example.org

# commit TAG [SUBJECT]
commit() {
  git add -A && git commit -q --allow-empty -m "${2:-Make $1}" && git tag "$1"
}

# cost FILE NUMBER
cost() {
  echo "$2" > "$1.h"
}

# Prints all that a search must leave as it is.
state() {
  git --no-optional-locks status --short --branch --ignored
  git reflog --all
  find . -type f -exec cksum {} + | sort
}

if [ ! -d project ]; then
  mkdir project && cd project && git init -q -b main || exit 1
  cat > work.c <<'END'
#include <stdio.h>
static const int a =
#include "a.h"
  , b =
#include "b.h"
  ;
static volatile int sink;
__attribute__ ((noinline)) static void spin (int n) { while (n-- > 0) sink = n; }
int main (void) { spin ((a + b) * 100000); puts ("done"); }
END
  printf 'work: work.c a.h b.h\n\tcc -O1 -g -o work work.c\n' > Makefile
  echo work > .gitignore
  cost a 10 && cost b 0 && commit good
else
  cd project || exit 1
fi
