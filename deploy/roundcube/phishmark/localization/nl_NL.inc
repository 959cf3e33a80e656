<?php

$labels = [
    'high' => 'Dit bericht is waarschijnlijk phishing.',
    'medium' => 'Dit bericht is mogelijk phishing.',
    'unscored' => 'Dit bericht kon niet op phishing worden gecontroleerd.',
    'help' => 'Meer informatie op $host',
];
