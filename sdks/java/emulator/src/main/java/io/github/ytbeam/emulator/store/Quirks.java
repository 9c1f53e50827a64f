package io.github.ytbeam.emulator.store;

/** Which of a real cluster's hardships the store and the drivers have. */
public record Quirks(
    boolean permissions,
    boolean bundles,
    boolean masterLimit,
    boolean largeCypress,
    boolean staleSchemas,
    boolean expiringRows) {}
