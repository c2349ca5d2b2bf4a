// Closures that rustc's symbols all give one name.

use std::hint::black_box;

fn main() {
    let first = |n: u64| (0..n).fold(1u64, |x, i| black_box(x ^ i) * 3); // FIRST
    let second = |n: u64| black_box(n) / black_box(7); // SECOND
    black_box(first(black_box(10)) + second(black_box(20)));
}
