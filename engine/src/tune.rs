macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static V: std::sync::LazyLock<i64> =
            std::sync::LazyLock::new(|| std::env::var($name).ok().map_or($default, |v| v.parse().unwrap()));
        *V
    }};
}
