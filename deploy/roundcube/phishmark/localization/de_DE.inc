<?php

$labels = [
    'high' => 'Diese Nachricht ist wahrscheinlich Phishing.',
    'medium' => 'Diese Nachricht könnte Phishing sein.',
    'unscored' => 'Diese Nachricht konnte nicht auf Phishing geprüft werden.',
    'help' => 'Mehr dazu auf $host',
];
