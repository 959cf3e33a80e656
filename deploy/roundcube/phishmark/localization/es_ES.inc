<?php

$labels = [
    'high' => 'Este mensaje probablemente es phishing.',
    'medium' => 'Este mensaje podría ser phishing.',
    'unscored' => 'No se ha podido comprobar si este mensaje es phishing.',
    'help' => 'Más información en $host',
];
