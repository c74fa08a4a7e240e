"""Rules, the detector, alert states, baselines and exports. No I/O."""
