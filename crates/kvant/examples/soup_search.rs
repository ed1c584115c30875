//! Runs random soups on all cores, and shows the commonest objects, the rarest and the soup that made it.

use kvant::Analyzer;
use kvant::analysis::{Find, Soups};
use kvant::io::Format;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let soups = Soups::new(42);
    let report = Analyzer::new().search(&soups, 0..10_000)?;

    for find in report.finds().iter().take(5) {
        println!("{:>6} {}", find.count, find.apgcode.label());
    }
    if let Some(longest) = report.longest().first() {
        println!(
            "Soup {} lived for {} generations.",
            longest.soup, longest.generation
        );
    }
    let is_proved = |find: &&Find| report.observed_count(&find.apgcode) == 0;
    if let Some(rarest) = report.finds().iter().rfind(is_proved) {
        let soup = soups.get(rarest.soup)?;
        assert!(
            kvant::lifespan(&soup)?
                .census()
                .count(rarest.apgcode.as_str())
                > 0
        );
        println!("Soup {} left {}:", rarest.soup, rarest.apgcode.label());
        print!("{}", kvant::io::to_string(&soup, Format::Rle)?);
    }
    Ok(())
}
