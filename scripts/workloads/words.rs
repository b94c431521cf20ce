// Strings, maps and sorting. Usage: words ROUNDS
use std::collections::{BTreeMap, HashMap};

fn make_words(seed: &mut u64) -> Vec<String> {
    (0..2000)
        .map(|_| {
            *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            format!("w{}", (*seed >> 33) % 5000)
        })
        .collect()
}

fn main() {
    let rounds: u32 = std::env::args().nth(1).and_then(|text| text.parse().ok()).expect("ROUNDS");
    let (mut seed, mut sum) = (1, 0);
    for _ in 0..rounds {
        let mut words = make_words(&mut seed);
        words.sort();
        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for word in &words {
            *counts.entry(word.to_uppercase()).or_default() += 1;
            groups.entry(word.chars().take(3).collect()).or_default().push(word.len());
        }
        sum += counts.len() + groups.len() + words.join(" ").split('1').count();
    }
    println!("{sum}");
}
