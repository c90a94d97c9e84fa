# Builds and runs MPI programs on this machine alone. Source it from the repository's root.

if [[ -z ${TRUELABEL_PREBUILT:-} ]]; then cargo build --release --locked --quiet; fi
built=$(realpath "${TRUELABEL_PREBUILT:-${CARGO_TARGET_DIR:-target}/release}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$built/libtruelabel.so" "$scratch/libtruelabel.so.0"

# compile SOURCE leaves the program in $scratch.
compile() {
  mpicc -std=c99 -O2 -pedantic -Wall -Wextra -Werror -Iinclude "$1" "$built/libtruelabel.so" -Wl,-rpath,"$scratch" -lm \
    -o "$scratch/$(basename "$1" .c)"
}

# on_ranks N PROGRAM [ARGUMENT...]. The time limit turns a hang into a failure.
on_ranks() {
  timeout 120 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo \
    -n "$1" "$scratch/$2" "${@:3}" </dev/null
}
