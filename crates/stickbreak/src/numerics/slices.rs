//! Sums over plain slices, and keys by which to sort them.

use super::vector::LANES;

/// The sum, taken in independent parts so that the compiler can use vector instructions.
pub fn sum(values: &[f64]) -> f64 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let lanes = blocks.iter().fold([0.0; LANES], |sums, block| std::array::from_fn(|lane| sums[lane] + block[lane]));
    lanes.iter().chain(rest).sum()
}

/// The sum of products, likewise, as far as the shorter list goes.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let ((left, left_rest), (right, right_rest)) =
        (left[..length].as_chunks::<LANES>(), right[..length].as_chunks::<LANES>());
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum();
    if left.is_empty() {
        return rest;
    }
    let add = |sums: [f64; LANES], (a, b): (&[f64; LANES], &[f64; LANES])| {
        std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
    };
    left.iter().zip(right).fold([0.0; LANES], add).iter().sum::<f64>() + rest
}

/// An integer that sorts as the number does, and faster. Both zeros give the same one.
pub fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}
