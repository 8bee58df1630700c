// Threads count words and send their tables over a channel. One panics, and is caught.
use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc;
use std::thread;

fn count_words(seed: u64) -> HashMap<String, u32> {
    let mut counts: HashMap<String, u32> = HashMap::new();
    let mut state: u64 = seed;
    for _ in 0..20_000 {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        *counts.entry(format!("w{:x}", state >> 57)).or_insert(0) += 1;
    }
    counts
}

fn main() {
    let (sender, receiver) = mpsc::channel::<HashMap<String, u32>>();
    for seed in 0..4 {
        let sender = sender.clone();
        thread::spawn(move || sender.send(count_words(seed)).unwrap());
    }
    drop(sender);
    let mut totals: BTreeMap<String, u32> = BTreeMap::new();
    for (word, count) in receiver.iter().flatten() {
        *totals.entry(word).or_insert(0) += count;
    }
    let mut ranking: Vec<(u32, String)> = totals.into_iter().map(|(word, count)| (count, word)).collect();
    ranking.sort();
    println!("{:?}", ranking);
    std::panic::set_hook(Box::new(|_| println!("panicked")));
    let beyond = thread::spawn(move || ranking[ranking.len()].0).join();
    println!("{}", beyond.is_err());
}
