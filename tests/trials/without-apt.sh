#!/usr/bin/env bash
# The README's two commands, on a system that has a shell and micromamba, but no apt, compiler or root.
# shellcheck source=tests/trials/lib/trial.sh
source "$(dirname "$0")/lib/trial.sh"

need_trees debian-13
install -D "$(command -v micromamba)" "$trees/debian-13/usr/local/bin/micromamba"
ln -sf gawk "$trees/debian-13/usr/bin/awk"
# Apptainer, which makes the SIF images, needs its user to have an account.
echo "user:x:1000:1000::$work:/bin/bash" >"$trees/debian-13/etc/passwd"
echo "user:x:1000:" >"$trees/debian-13/etc/group"
mkdir checkout
git -C "$top" ls-files -z --cached --others --exclude-standard | tar -C "$top" --null -T - -c | tar -xC checkout

passes() { # SCRIPT SUMMARY_PATTERN
  in_system debian-13 env SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt "checkout/scripts/$1" | tee "$1.txt"
  grep -oE "$2" "$1.txt" | sort | uniq -c | xargs >&3
}
trial scripts/demo passes demo "That is right"
trial scripts/test passes test "tests passed.* out of [0-9]+|^Left out"
trial "The Python package was among what it tested" grep -E "Python\.OnTheHost .* Passed" test.txt
