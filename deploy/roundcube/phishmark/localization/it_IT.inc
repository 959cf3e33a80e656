<?php

$labels = [
    'high' => 'Questo messaggio è probabilmente phishing.',
    'medium' => 'Questo messaggio potrebbe essere phishing.',
    'unscored' => 'Non è stato possibile verificare se questo messaggio è phishing.',
    'help' => 'Maggiori informazioni su $host',
];
