//! Proves that the R-pentomino stabilises at generation 1103, and prints its census.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let r_pentomino = kvant::patterns::get("r-pentomino")?;
    let fate = kvant::lifespan(&r_pentomino)?;
    assert_eq!(fate.generation(), 1103);
    println!("It stabilises at generation {}:", fate.generation());
    println!("{}", fate.census());
    Ok(())
}
